"""The properties of the selected object."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np
from pydantic.fields import FieldInfo
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit

from hinter.core.layers import HIDERS, LAYERS
from hinter.editing.editor import Editor
from hinter.editing.gizmo import FARTHEST_M, NEAREST_M, Grip, grip_on
from hinter.scene.motions import Bob, FlyBy, Orbit, Spin
from hinter.scene.objects.card import MAX_CHARACTERS, Text
from hinter.scene.scene_object import AnchorName, Placed, SceneObject
from hinter.scene.settings import setting
from hinter.ui import choices, editors
from hinter.ui.panels.object_rows import TimeRows, TitleRows
from hinter.ui.panels.rows import Grid
from hinter.ui.view.view import View

MOTIONS = {"spin": "Spin", "bob": "Bob", "orbit": "Orbit", "fly_by": "Fly-by"}
SPANS = {"bob": "height_m", "orbit": "radius_m", "fly_by": "path_m"}
PERIOD: FieldInfo = setting(8.0, "    Period", "How long one round takes.", (0.5, 600), "s")
SPAN: FieldInfo = setting(1.0, "    Reach", "Its height, radius or length.", (0.01, 50_000), "m")
NUMBERS: dict[str, FieldInfo] = {
    "distance": setting(
        1.0, "Distance", "From the camera. The wheel changes it too.", (NEAREST_M, FARTHEST_M), "m"
    ),
    "scale": setting(1.0, "Scale", "The corner handles change it too.", (0.01, 100)),
    **{
        name: setting(0.0, name.capitalize(), "The round handles turn it too.", (-180, 180), "°")
        for name in ("heading", "pitch", "roll")
    },
}
VIEW_WIDTHS = 1.3  # about the picture's width, over the distance
ANGLES = ("heading", "pitch", "roll")


class Inspector(Grid):
    def __init__(
        self, editor: Editor, view: View, place_again: Callable[[Placed, AnchorName], None]
    ) -> None:
        super().__init__()
        self._editor, self._view, self._place_again = editor, view, place_again
        self._shown: object = None
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.colour, self.clip = editors.ColourButton(partial(self._set, "colour")), QComboBox()
        self.title, self.time = TitleRows(self._change), TimeRows(self._change, self._now_s)
        self.text.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.text.textChanged.connect(
            lambda: self._set("text", self.text.toPlainText()[:MAX_CHARACTERS])
        )
        self.clip.activated.connect(lambda: self._set("animation", self.clip.currentData()))
        self.add("text", "Text", "In any script.", self.text)
        self.add("colour", "Colour", "Of the object.", self.colour)
        self.add("clip", "Animation", "The file's own.", self.clip)
        self.add_group("title", self.title)
        self.add_group("time", self.time)
        anchors = {name: choices.worded(name) for name in get_args(AnchorName)}
        self.editors: dict[str, editors.ValueEditor] = {
            "anchor": editors.Choice(self._anchor, anchors)
        }
        self.add("anchor", "Anchor", "What it moves with.", self.editors["anchor"])
        for name, declared in NUMBERS.items():
            self._add_number(name, declared, partial(self._set_number, name))
        self.hiders = {name: QCheckBox(LAYERS[name].title) for name in HIDERS}
        for box in self.hiders.values():
            box.clicked.connect(
                lambda: self._set("hidden_by", [n for n, b in self.hiders.items() if b.isChecked()])
            )
        self.add(
            "hidden_by",
            "Hidden by",
            "Each hides it only where it is nearer.",
            editors.ValueEditor(*self.hiders.values()),
        )
        self.editors["lit"] = editors.Switch(partial(self._set, "lit"))
        self.add("lit", "Lit", "By the picture's exposure and tint.", self.editors["lit"])
        for name, title in MOTIONS.items():
            self.editors[name] = editors.Switch(partial(self._switch_motion, name))
            self.add(name, title, "Motions add up.", self.editors[name])
            self._add_number(f"{name} period", PERIOD, partial(self._set_motion, name, "period_s"))
            if name in SPANS:
                self._add_number(f"{name} span", SPAN, partial(self._set_motion, name, SPANS[name]))
        self.hide()

    def refresh(self) -> None:
        obj, state = self._editor.scene.find(self._editor.selected), self._view.state
        placed = obj if isinstance(obj, Placed) else None
        clips = getattr(state.assets.ready.get(obj.id), "clips", ()) if obj and state else ()
        grip = self._grip(placed)
        keyed_s = placed and placed.keys and self._now_s()
        if (shown := (obj, clips, keyed_s, grip and round(grip.distance_m, 2))) == self._shown:
            return
        self._shown = shown
        self.setVisible(bool(obj))
        if not obj:
            return
        values: dict[str, Any] = _values(placed.at(self._now_s()), grip) if placed else {}
        for name, editor in self.editors.items():
            self.show_row(name, name in values)
            if name in values:
                editor.show_value(values[name])
        for layer, box in self.hiders.items():
            box.setChecked(layer in obj.hidden_by)
        self._show_own(obj, clips)

    def _show_own(self, obj: SceneObject, clips: tuple[str, ...]) -> None:
        """The rows of the keys that only some kinds have."""
        own = vars(obj)
        for name, shown in (("text", "text" in own), ("colour", "colour" in own), ("clip", clips)):
            self.show_row(name, bool(shown))
        if "text" in own and own["text"] != self.text.toPlainText():
            with QSignalBlocker(self.text):
                self.text.setPlainText(own["text"])
        if "colour" in own:
            self.colour.show_value(own["colour"])
        self.show_row("title", isinstance(obj, Text))
        self.show_row("time", isinstance(obj, Placed))
        if isinstance(obj, Text):
            self.title.show_object(obj)
        if isinstance(obj, Placed):
            self.time.show_object(obj)
        if "animation" in own:
            self.clip.clear()
            options = [("The file's first", None), ("None", ""), *zip(clips, clips, strict=True)]
            for title, value in options:
                self.clip.addItem(title[:60], value)
            known = [value for _, value in options]
            self.clip.setCurrentIndex(
                known.index(own["animation"]) if own["animation"] in known else -1
            )

    def _add_number(self, name: str, declared: FieldInfo, edit: editors.OnEdit) -> None:
        self.editors[name] = editors.Number(edit, declared)
        self.add_declared(name, declared, self.editors[name])

    def _now_s(self) -> float:
        return self._view.state.frame.time_s if self._view.state else 0.0

    def _grip(self, obj: Placed | None) -> Grip | None:
        return grip_on(obj, state) if (state := self._view.state) else None

    def _change(self, what: str, make: Callable[[Any], Placed]) -> None:
        with self._editor.reporting():
            if obj := self._editor.scene.find(self._editor.selected):
                self._editor.edit_object(obj.id, make(obj), f"{obj.id} {what}")

    def _set(self, key: str, value: Any) -> None:
        self._change(key, lambda obj: obj.edited(**{key: value}))

    def _set_number(self, name: str, value: float) -> None:
        def make(obj: Placed) -> Placed:
            if name == "distance":
                return grip.at_distance(value) if (grip := self._grip(obj)) else obj
            time_s = self._now_s()
            if name == "scale":
                return obj.posed(time_s, scale=value)
            angles = dict(zip(ANGLES, obj.at(time_s).rotation_deg, strict=True)) | {name: value}
            return obj.posed(time_s, rotation_deg=(*angles.values(),))

        self._change(name, make)

    def _anchor(self, anchor: AnchorName) -> None:
        """Its old place would mean nothing on the new anchor, so it arrives afresh."""
        if obj := self._editor.scene.find_placed(self._editor.selected):
            self._place_again(obj, anchor)

    def _switch_motion(self, name: str, on: bool) -> None:
        """It starts in proportion to the object."""
        newest = self._view.newest
        item = newest.packet.item_of(self._editor.selected) if newest else None
        size_m, distance_m, across = 0.3, 1.0, np.array([1.0, 0, 0])
        if item:
            size_m = round(float(np.ptp(item.corners_m(), axis=0).max()), 2) + 0.01
            distance_m, across = item.distance_m, item.camera_from_anchor[0, :3]
        path_m = tuple((across * (2 * size_m + VIEW_WIDTHS * distance_m)).round(2).tolist())
        motions = {
            "spin": Spin(),
            "bob": Bob(height_m=size_m / 8),
            "orbit": Orbit(radius_m=1.2 * size_m, period_s=10, plane_deg=(0, 10, 0)),
            "fly_by": FlyBy(path_m=path_m),  # type: ignore[arg-type]
        }
        self._set(name, motions[name] if on else None)

    def _set_motion(self, name: str, key: str, value: Any) -> None:
        def make(obj: Placed) -> Placed:
            motion, new = getattr(obj, name), value
            if key == "path_m":
                path_m = np.array(motion.path_m if any(motion.path_m) else (1, 0, 0))
                new = tuple((path_m * value / np.linalg.norm(path_m)).round(4).tolist())
            return obj.edited(**{name: motion.edited(**{key: new})})

        self._change(f"{name} {key}", make)


def _values(obj: Placed, grip: Grip | None) -> dict[str, Any]:
    values: dict[str, Any] = {"anchor": obj.anchor, "scale": obj.scale}
    values |= {
        name: (a + 180) % 360 - 180 for name, a in zip(ANGLES, obj.rotation_deg, strict=True)
    }
    values |= {"distance": grip.distance_m} if grip and obj.anchor != "ground" else {}
    values |= {key: value for key, value in obj if key == "lit"}
    for name in MOTIONS:
        values[name] = bool(motion := getattr(obj, name))
        if motion:
            values[f"{name} period"] = motion.period_s
        if motion and name in SPANS:
            values[f"{name} span"] = float(np.linalg.norm(getattr(motion, SPANS[name])))
    return values
