"""The inspector's rows for a title's look, and for an object's time."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFontComboBox, QPushButton

from hinter.editing import retiming
from hinter.scene.objects.card import Text
from hinter.scene.scene_object import Placed
from hinter.scene.settings import setting
from hinter.scene.timing import Transition
from hinter.ui.editors import Choice, ColourButton, Number, OnEdit, Switch, ValueEditor
from hinter.ui.panels.rows import Grid

# Given a name for the gesture, and what makes the changed object of the selected one.
Change = Callable[[str, Callable[[Any], Placed]], None]
Row = tuple[str, str, ValueEditor]
WEIGHTS = {
    100: "Thin", 200: "Extra light", 300: "Light", 400: "Regular", 500: "Medium", 600: "Semibold",
    700: "Bold", 800: "Extra bold", 900: "Black",
}  # fmt: skip
ALIGNMENTS = {"left": "Left", "centre": "Centre", "right": "Right"}
TRANSITIONS = {name: name.capitalize() for name in get_args(Transition)} | {
    "rise": "Rise from behind"
}
CUES = {None: "None"} | {number: str(number) for number in range(1, 10)}
USUAL_FIT = 0.9
CUE_TIP = "This number key brings it in and takes it out. With a camera, it waits for the key."
KEY_TIP = "Holds its place, turn and size at this time. From then on, each change makes a key."


class Moment(ValueEditor):
    """A time that is typed, or taken from the frame that shows."""

    def __init__(self, edit: OnEdit, now_s: Callable[[], float], at_zero: str = "") -> None:
        self.spin = QDoubleSpinBox(maximum=1e6, singleStep=0.1, suffix=" s")
        self.now = QPushButton("Now")
        super().__init__(self.spin, self.now)
        self.spin.setSpecialValueText(at_zero)
        self.spin.setKeyboardTracking(False)
        self.spin.valueChanged.connect(edit)
        self.now.clicked.connect(lambda: edit(now_s()))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        with QSignalBlocker(self.spin):
            self.spin.setValue(value or 0)


class Family(ValueEditor):
    def __init__(self, edit: OnEdit) -> None:
        self.box = QFontComboBox()
        self.box.setEditable(False)
        self.box.setPlaceholderText("Default")
        super().__init__(self.box)
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.box.activated.connect(lambda: edit(self.box.currentFont().family()))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self.box.setCurrentIndex(self.box.findText(value) if value else -1)


class _ObjectRows(Grid):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self._change = change
        self.editors: dict[str, ValueEditor] = {}

    def _add_all(self, rows: dict[str, Row]) -> None:
        for key, (title, tip, editor) in rows.items():
            self.editors[key] = editor
            self.add(key, title, tip, editor)

    def _show(self, values: dict[str, Any]) -> None:
        for key, editor in self.editors.items():
            self.show_row(key, key in values)
            if key in values:
                editor.show_value(values[key])

    def _setting(self, key: str) -> OnEdit:
        return lambda value: self._change(key, lambda obj: obj.edited(**{key: value}))

    def _number(self, key: str, low: float, high: float, unit: str = "") -> Number:
        return Number(self._setting(key), setting(0.0, "", "", (low, high), unit))


class TitleRows(_ObjectRows):
    def __init__(self, change: Change) -> None:
        super().__init__(change)
        edit, number = self._setting, self._number
        colour = ColourButton(edit("outline_colour"))
        fit = Switch(lambda on: edit("fit_width")(USUAL_FIT if on else None))
        self._add_all(
            {
                "family": ("Font", "Others fill in what it lacks.", Family(self._set_family)),
                "weight": ("Weight", "The nearest in the font.", Choice(edit("weight"), WEIGHTS)),
                "align": ("Alignment", "Of several lines.", Choice(edit("align"), ALIGNMENTS)),
                "outline": ("Outline", "Its width, in font sizes.", number("outline", 0, 0.2)),
                "outline_colour": ("    Colour", "Of the outline.", colour),
                "shadow": ("Shadow", "How dark it is.", number("shadow", 0, 1)),
                "fits": ("Fit to width", "Its size follows the picture's, in any shape.", fit),
                "fit_width": ("    Width", "Over the picture's.", number("fit_width", 0.05, 2)),
            }
        )  # fmt: skip

    def show_object(self, text: Text) -> None:
        values = vars(text) | {"weight": round(text.weight, -2), "fits": bool(text.fit_width)}
        unused = ["outline_colour"] * (not text.outline) + ["fit_width"] * (not text.fit_width)
        self._show({key: value for key, value in values.items() if key not in unused})

    def _set_family(self, family: str) -> None:
        self._change("family", lambda text: text.edited(family=family, font=None))


class TimeRows(_ObjectRows):
    def __init__(self, change: Change, now_s: Callable[[], float]) -> None:
        super().__init__(change)
        self._now_s, edit = now_s, self._setting

        def retime(how: Callable[[Placed, float], Placed], time_s: float) -> None:
            change(how.__name__, lambda obj: how(obj, time_s))

        start = Moment(partial(retime, retiming.starting), now_s)
        end = Moment(partial(retime, retiming.ending), now_s, "Never")
        length = self._number("transition_s", 0.05, 5, "s")
        keyed = Switch(lambda _: retime(retiming.key_switched, now_s()))
        self._add_all(
            {
                "start_s": ("Start", "When it comes in, by the source's time.", start),
                "entrance": ("Entrance", "How it comes in.", Choice(edit("entrance"), TRANSITIONS)),
                "end_s": ("End", "When it is gone.", end),
                "exit": ("Exit", "How it leaves.", Choice(edit("exit"), TRANSITIONS)),
                "transition_s": ("    Length", "Of each.", length),
                "cue": ("Shortcut", CUE_TIP, Choice(edit("cue"), CUES)),
                "keyed": ("Key here", KEY_TIP, keyed),
            }
        )  # fmt: skip

    def show_object(self, obj: Placed) -> None:
        values = vars(obj) | {"keyed": retiming.has_key_at(obj, self._now_s())}
        if obj.entrance == obj.exit == "none":
            del values["transition_s"]
        self._show(values)
