"""The brush and the click that correct a photo's mask."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction

from app.errors import HinterError
from app.pipeline.probing import confidence_at
from app.render.marks import Mark
from app.render.shot import Shot
from app.scene.outlook import Correction, Outlook
from app.scene.scene_file import is_for
from app.scene.settings import setting
from app.sources.opening import path_of
from app.ui.actions import action, switch
from app.ui.link import Link
from app.ui.pointer import WHITE, Pointer, Tool, line
from app.ui.view import View

BRUSH = setting(
    12.0, "Brush size", "Its radius on the screen. The wheel changes it too.", (1, 120), "px"
)
CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 25)])
TOOLS = {
    "Paint sky": (True, "Turbines show where you paint"),
    "Paint land": (False, "Turbines are hidden where you paint"),
    "Click to fix": (None, "Flips the patch of like colour that you click"),
}


def own_outlook(link: Link) -> Outlook:
    """The scene's outlook for the source that is open. One for another source gives way."""
    name, outlook = link.settings.source.name, link.scene.outlook
    return (outlook if is_for(outlook, name) else Outlook()).edited(
        source=path_of(name) and Path(name)
    )


def in_frame(view: View, shot: Shot, point: np.ndarray) -> tuple[float, float]:
    across, down = np.clip(point / view.lens().size, 0, 1).tolist()
    return round(1 - across if shot.mirrored else across, 5), round(down, 5)


class Correcting(QObject):
    def __init__(self, view: View, link: Link, pointer: Pointer) -> None:
        super().__init__(view)
        self.radius_px: float = BRUSH.default
        self.tools: list[QAction] = []
        for title, (sky, tip) in TOOLS.items():
            self.tools.append(switch(self, title, lambda on: None, tip=tip))
            self.tools[-1].toggled.connect(self._switched)
            pointer.offer(self.tools[-1], _Brush(self, view, link, sky))
        self.clear = action(self, "Clear", self._clear, tip="Takes every correction away")
        self._link, self._view = link, view

    def resize(self, radius_px: float) -> None:
        self.radius_px = float(np.clip(radius_px, 1, 120))

    def _switched(self, on: bool) -> None:
        self._view.tints_mask = any(tool.isChecked() for tool in self.tools)
        self._view.redraw()

    def _clear(self) -> None:
        scene = self._link.scene
        self._link.edit(scene.edited(outlook=scene.outlook.edited(corrections=())))


class _Brush(Tool):
    def __init__(self, owner: Correcting, view: View, link: Link, sky: bool | None) -> None:
        self._owner, self._view, self._link, self._sky = owner, view, link, sky
        self._point: np.ndarray | None = None
        self._stroke: tuple[Correction, Outlook, object] | None = None

    def hover(self, shot: Shot, point: np.ndarray) -> Qt.CursorShape:
        self._point = point
        return Qt.CursorShape.CrossCursor

    def press(self, shot: Shot, point: np.ndarray) -> None:
        player, place = self._link.session.player, in_frame(self._view, shot, point)
        with self._link.reporting():
            if not (player and player.source and player.source.still and "sky" in shot.masks):
                raise HinterError("Only a photo's sky mask can be corrected")
            if self._sky is None:
                is_sky = confidence_at(shot, "sky", np.array([place]))[0] > 0.5
                stroke = Correction(sky=not is_sky, points=(place,))
            else:
                radius = min(round(self._owner.radius_px / self._view.lens().size[0], 5), 0.5)
                stroke = Correction(sky=self._sky, points=(place,), radius=radius)
            self._apply(stroke, own_outlook(self._link), object())

    def drag(self, shot: Shot, point: np.ndarray) -> None:
        self._point = point
        if self._stroke and self._stroke[0].radius:
            stroke, before, gesture = self._stroke
            with self._link.reporting():
                points = (*stroke.points, in_frame(self._view, shot, point))
                self._apply(stroke.edited(points=points), before, gesture)

    def release(self) -> None:
        self._stroke = None

    def wheel(self, shot: Shot, notches: float, shifted: bool) -> None:
        self._owner.resize(self._owner.radius_px * 1.2**notches)

    def marks(self, shot: Shot) -> Sequence[Mark]:
        if self._point is None or self._sky is None:
            return ()
        ring = self._point + CIRCLE * self._owner.radius_px
        return [line(*ends, 0.5, WHITE) for ends in itertools.pairwise(ring)]

    def _apply(self, stroke: Correction, before: Outlook, gesture: object) -> None:
        self._stroke = stroke, before, gesture
        outlook = before.edited(corrections=(*before.corrections, stroke))
        self._link.edit(self._link.scene.edited(outlook=outlook), gesture)
