"""The brushes that correct a photo's mask."""

import itertools
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.layers import SKY
from hinter.core.marks import WHITE, Mark, line
from hinter.editing.editor import Edit
from hinter.scene.settings import setting
from hinter.scene.shot import Correction
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool, ToolContext
from hinter.ui.workspaces import Workspace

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


class _Brush(Tool):
    tints_masks = True
    workspaces = (Workspace.FARM,)
    paints_sky: ClassVar[bool]
    _point: np.ndarray | None = None
    _stroke: Correction | None = None

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        self._point = event.point
        return super().hover(event)

    def press(self, event: PointerEvent) -> Outcome:
        source = self.context.bridge.status.source
        if not (source and source.still and SKY in event.packet.occlusion.layers):
            raise HinterError("The brush is for a photo's sky. In a video, use Pick foreground")
        self._before = self.editor.shot
        self._gesture = object()
        radius = min(round(self.context.radius_px / event.packet.view.size[0], 5), 0.5)
        self._stroke = Correction(
            sky=self.paints_sky,
            points=(event.place,),
            radius=radius,
            distance_m=None if self.paints_sky else self.context.distance_m,
        )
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

    def _adding(self, stroke: Correction) -> Edit:
        corrected = self._before.edited(corrections=(*self._before.corrections, stroke))
        return Edit(self.editor.scene.with_shot(corrected), gesture=self._gesture)


class PaintSky(_Brush):
    title = "Paint sky"
    tip = "Turbines show where you paint"
    icon = "sky"
    paints_sky = True


class PaintLand(_Brush):
    title = "Paint land"
    tip = "Turbines are hidden where you paint"
    icon = "land"
    paints_sky = False
