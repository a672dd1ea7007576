"""The properties of the selected object."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np
from pydantic.fields import FieldInfo
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QComboBox, QPlainTextEdit, QPushButton

from app.pipeline.arriving import arrived
from app.pipeline.handling import FARTHEST_M, NEAREST_M, Grip
from app.props.reading import Posed
from app.render.placing import far_to_near
from app.scene.card import MAX_CHARACTERS, Flat, Text
from app.scene.farm import Farm
from app.scene.model import Model
from app.scene.motions import Bob, FlyBy, Orbit, Spin
from app.scene.placed import AnchorName, Hider
from app.scene.scene import Movable
from app.scene.settings import setting
from app.ui import choices, editors
from app.ui.link import Link
from app.ui.rows import Grid
from app.ui.view import View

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
ANGLES = ("heading", "pitch", "roll")


class Inspector(Grid):
    def __init__(self, link: Link, view: View) -> None:
        super().__init__()
        self._link, self._view = link, view
        self._shown: object = None
        self.text, self.colour, self.clip = (
            QPlainTextEdit(tabChangesFocus=True),
            QPushButton(),
            QComboBox(),
        )
        self.text.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.text.textChanged.connect(
            lambda: self._set("text", self.text.toPlainText()[:MAX_CHARACTERS])
        )
        self.colour.clicked.connect(self._choose_colour)
        self.clip.activated.connect(lambda: self._set("animation", self.clip.currentData()))
        self.add("text", "Text", "In any script.", self.text)
        self.add("colour", "Colour", "Of the object.", self.colour)
        self.add("clip", "Animation", "The file's own.", self.clip)
        anchors = {name: choices.worded(name) for name in get_args(AnchorName)}
        self.editors: dict[str, editors.Editor] = {"anchor": editors.Choice(self._anchor, anchors)}
        self.add("anchor", "Anchor", "What it moves with.", self.editors["anchor"])
        for name, declared in NUMBERS.items():
            self._add_number(name, declared, partial(self._set_number, name))
        self.hiders = {
            layer: QCheckBox("Land" if layer == "sky" else layer.capitalize())
            for layer in get_args(Hider)
        }
        for box in self.hiders.values():
            box.clicked.connect(
                lambda: self._set("hidden_by", [n for n, b in self.hiders.items() if b.isChecked()])
            )
        self.add(
            "hidden_by",
            "Hidden by",
            "Each hides it only where it is nearer.",
            editors.Editor(*self.hiders.values()),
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
        thing, shot = self._link.scene.find(self._link.selected), self._view.shot
        prop = shot.props.get(thing.id) if thing and shot else None
        clips = prop.clips if isinstance(prop, Posed) else ()
        grip = self._grip(thing) if thing and not isinstance(thing, Farm) else None
        if (shown := (thing, clips, grip and round(grip.distance_m, 2))) == self._shown:
            return
        self._shown = shown
        self.setVisible(bool(thing))
        if not thing:
            return
        values: dict[str, Any] = {} if isinstance(thing, Farm) else _values(thing, grip)
        for name, editor in self.editors.items():
            self.show_row(name, name in values)
            if name in values:
                editor.show_value(values[name])
        for layer, box in self.hiders.items():
            box.setChecked(layer in thing.hidden_by)
        self._show_own(thing, clips)

    def _show_own(self, thing: Movable | Farm, clips: tuple[str, ...]) -> None:
        colour = getattr(thing, "colour", None)
        for name, shown in (("text", isinstance(thing, Text)), ("colour", colour), ("clip", clips)):
            self.show_row(name, bool(shown))
        if isinstance(thing, Text) and thing.text != self.text.toPlainText():
            with QSignalBlocker(self.text):
                self.text.setPlainText(thing.text)
        if colour:
            self.colour.setStyleSheet(f"background: {QColor(*colour).name()}")
        if isinstance(thing, Model):
            self.clip.clear()
            options = [("The file's first", None), ("None", ""), *zip(clips, clips, strict=True)]
            for title, value in options:
                self.clip.addItem(title[:60], value)
            known = [value for _, value in options]
            self.clip.setCurrentIndex(
                known.index(thing.animation) if thing.animation in known else -1
            )

    def _add_number(self, name: str, declared: FieldInfo, edit: editors.Edit) -> None:
        self.editors[name] = editors.Number(edit, declared)
        self.add_declared(name, declared, self.editors[name])

    def _grip(self, thing: Movable) -> Grip | None:
        shot = self._view.shot
        return Grip(thing, shot) if shot and thing.anchor in shot.anchors else None

    def _change(self, what: str, make: Callable[[Any], Movable]) -> None:
        with self._link.reporting():
            if thing := self._link.scene.find(self._link.selected):
                self._link.edit_object(thing.id, make(thing), f"{thing.id} {what}")

    def _set(self, key: str, value: Any) -> None:
        self._change(key, lambda thing: thing.edited(**{key: value}))

    def _set_number(self, name: str, value: float) -> None:
        def make(thing: Movable) -> Movable:
            if name == "distance":
                return grip.at_distance(value) if (grip := self._grip(thing)) else thing
            angles = dict(zip(ANGLES, thing.rotation_deg, strict=True)) | {name: value}
            return (
                thing.edited(scale=value)
                if name == "scale"
                else thing.edited(rotation_deg=(*angles.values(),))
            )

        self._change(name, make)

    def _anchor(self, anchor: AnchorName) -> None:
        """Its old place would mean nothing on the new anchor, so it arrives afresh."""
        if shot := self._view.shot:
            self._change("anchor", lambda thing: arrived(thing, shot, anchor))

    def _choose_colour(self) -> None:
        now = getattr(self._link.scene.find(self._link.selected), "colour", (255, 255, 255))
        if (colour := QColorDialog.getColor(QColor(*now), self)).isValid():
            self._set("colour", (colour.red(), colour.green(), colour.blue()))

    def _switch_motion(self, name: str, on: bool) -> None:
        """It starts in proportion to the object."""
        pieces = far_to_near(self._view.shot) if self._view.shot else []
        piece = next((p for p in pieces if p.thing.id == self._link.selected), None)
        size_m = round(float(np.ptp(piece.corners_m(), axis=0).max()), 2) + 0.01 if piece else 0.3
        across = np.array([1.0, 0, 0])
        if piece and self._view.shot:
            across = self._view.shot.anchors[piece.thing.anchor].camera_from_anchor[0, :3]
        path_m = tuple(
            (across * (2 * size_m + 1.3 * (piece.distance_m if piece else 1))).round(2).tolist()
        )
        motions = {
            "spin": Spin(),
            "bob": Bob(height_m=size_m / 8),
            "orbit": Orbit(radius_m=1.2 * size_m, period_s=10, plane_deg=(0, 10, 0)),
            "fly_by": FlyBy(path_m=path_m),  # type: ignore[arg-type]
        }
        self._set(name, motions[name] if on else None)

    def _set_motion(self, name: str, key: str, value: Any) -> None:
        def make(thing: Movable) -> Movable:
            motion, new = getattr(thing, name), value
            if key == "path_m":
                path_m = np.array(motion.path_m if any(motion.path_m) else (1, 0, 0))
                new = tuple((path_m * value / np.linalg.norm(path_m)).round(4).tolist())
            return thing.edited(**{name: motion.edited(**{key: new})})

        self._change(f"{name} {key}", make)


def _values(thing: Movable, grip: Grip | None) -> dict[str, Any]:
    values: dict[str, Any] = {"anchor": thing.anchor, "scale": thing.scale}
    values |= {
        name: (a + 180) % 360 - 180 for name, a in zip(ANGLES, thing.rotation_deg, strict=True)
    }
    values |= {"distance": grip.distance_m} if grip else {}
    values |= {"lit": thing.lit} if isinstance(thing, Flat) else {}
    for name in MOTIONS:
        values[name] = bool(motion := getattr(thing, name))
        if motion:
            values[f"{name} period"] = motion.period_s
        if motion and name in SPANS:
            values[f"{name} span"] = float(np.linalg.norm(getattr(motion, SPANS[name])))
    return values
