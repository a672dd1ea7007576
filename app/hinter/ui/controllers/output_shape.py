"""The choice of the output's shape, and of what its crop keeps in view."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from hinter.core.layers import PERSON
from hinter.editing.editor import Editor
from hinter.scene.settings import Framing
from hinter.ui.actions import action, literal, menu_button
from hinter.ui.icons import give_icon

SHAPES: dict[Framing, tuple[str, str]] = {
    "source": ("Original", "As the source"),
    "landscape": ("16:9", "Landscape, 16:9"),
    "square": ("1:1", "Square, 1:1"),
    "vertical": ("9:16", "Vertical, 9:16"),
}


class OutputShape(QObject):
    def __init__(self, parent: QWidget, editor: Editor) -> None:
        super().__init__(parent)
        self._editor = editor
        self._shown: Framing | None = None
        self._has_picks = False
        self.menu = QMenu("S&hape", parent)
        self.choices = {}
        for shape, (_, title) in SHAPES.items():
            self.choices[shape] = made = action(self, title, partial(self.choose, shape))
            made.setCheckable(True)
            self.menu.addAction(made)
        self.menu.addSeparator()
        self.followed = self.menu.addMenu("&Keep in view")
        self.followed.aboutToShow.connect(self._offer_subjects)
        self.button = menu_button("source", self.menu, flat=True)
        self.button.setToolTip("The shape of the picture, here and in all that is saved")
        self.button.setAccessibleName("Shape")

    def choose(self, shape: Framing) -> None:
        """A crop that is new follows the first pick, since that is what the shot is about."""
        output = self._editor.settings.output
        changes: dict[str, str] = {"output.framing": shape}
        if output.framing == "source" and output.crop_follows == PERSON:
            changes["output.crop_follows"] = next(iter(self._picks()), PERSON)
        self._editor.change(changes, object())

    def follow_a_first_pick(self) -> None:
        """Call it as the picks change. Following is then a part of that step."""
        output = self._editor.settings.output
        is_first = self._picks() and not self._has_picks
        if is_first and output.framing != "source" and output.crop_follows == PERSON:
            self._editor.put({"output.crop_follows": self._picks()[0]})

    def refresh(self) -> None:
        self._has_picks = bool(self._picks())
        shape = self._editor.settings.output.framing
        for value, choice in self.choices.items():
            choice.setChecked(value == shape)
        if shape != self._shown:
            self._shown = shape
            self.button.setText(SHAPES[shape][0])
            give_icon(self.button, shape)
            self.followed.setEnabled(shape != "source")

    def _picks(self) -> list[str]:
        return [pick.name for pick in self._editor.shot.picks if not pick.is_correction]

    def _offer_subjects(self) -> None:
        self.followed.clear()
        for name in (PERSON, *self._picks()):
            title = "The main person" if name == PERSON else literal(name)
            follow = partial(self._editor.change, {"output.crop_follows": name}, object())
            item = self.followed.addAction(title, follow)
            item.setCheckable(True)
            item.setChecked(name == self._editor.settings.output.crop_follows)
