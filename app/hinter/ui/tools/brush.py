"""The brushes and the click that correct a photo's mask."""

import itertools
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt

from hinter.compose.packet import RenderPacket
from hinter.compose.probing import confidence_at
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.marks import WHITE, Mark, line
from hinter.editing.editor import Edit
from hinter.scene.settings import setting
from hinter.scene.shot import Correction
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool, ToolContext

RADII_PX, WHEEL_STEP = (1, 120), 1.2
BRUSH = setting(
    ToolContext.radius_px,
    "Brush size",
    "Its radius on the screen. The wheel changes it too.",
    RADII_PX,
    "px",
)
DISTANCE = setting(
    None,
    "Painted distance",
    "Painted land hides only what is farther. Auto is the skyline distance.",
    (0.1, 200_000),
    "m",
)
CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 25)])


class _Correcting(Tool):
    tints_masks = True

    def _begin(self, event: PointerEvent) -> None:
        source = self.context.bridge.status.source
        if not (source and source.still and "sky" in event.packet.occlusion.layers):
            raise HinterError("Only a photo's sky mask can be corrected")
        self._before, self._gesture = self.editor.shot, object()

    def _correction(
        self, sky: bool, event: PointerEvent, radius: float | None = None
    ) -> Correction:
        distance_m = None if sky else self.context.distance_m
        return Correction(sky=sky, points=(event.place,), radius=radius, distance_m=distance_m)

    def _adding(self, correction: Correction) -> Edit:
        corrected = self._before.edited(corrections=(*self._before.corrections, correction))
        return Edit(self.editor.scene.with_shot(corrected), gesture=self._gesture)


class _Brush(_Correcting):
    paints_sky: ClassVar[bool]
    _point: np.ndarray | None = None
    _stroke: Correction | None = None

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        self._point = event.point
        return super().hover(event)

    def press(self, event: PointerEvent) -> Outcome:
        self._begin(event)
        radius = min(round(self.context.radius_px / event.packet.view.size[0], 5), 0.5)
        self._stroke = self._correction(self.paints_sky, event, radius)
        return self._adding(self._stroke)

    def drag(self, event: PointerEvent) -> Outcome:
        self._point = event.point
        if not self._stroke:
            return None
        self._stroke = self._stroke.edited(points=(*self._stroke.points, event.place))
        return self._adding(self._stroke)

    def release(self) -> None:
        self._stroke = None

    def wheel(self, event: PointerEvent, notches: float, shifted: bool) -> None:
        radius_px = self.context.radius_px * WHEEL_STEP**notches
        self.context.radius_px = float(np.clip(radius_px, *RADII_PX))

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        if self._point is None:
            return ()
        ring = self._point + CIRCLE * self.context.radius_px
        return [line(*ends, 0.5, WHITE) for ends in itertools.pairwise(ring)]


class PaintSky(_Brush):
    title, tip, paints_sky = "Paint sky", "Turbines show where you paint", True


class PaintLand(_Brush):
    title, tip, paints_sky = "Paint land", "Turbines are hidden where you paint", False


class ClickToFix(_Correcting):
    title, tip = "Click to fix", "Flips the patch of like colour that you click"

    def press(self, event: PointerEvent) -> Outcome:
        self._begin(event)
        is_sky = confidence_at(event.packet, "sky", np.array([event.place]))[0] > 0.5
        return self._adding(self._correction(not is_sky, event))
