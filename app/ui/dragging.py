"""Dragging on the picture: the compare view's divider, or else the horizon and heading."""

import math

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from app.ui.link import Link
from app.ui.view import View

GRIP_PX = 14


class Dragging(QObject):
    def __init__(self, view: View, link: Link) -> None:
        super().__init__(view)
        self._view, self._link = view, link
        self._start: tuple[QPointF, float, float] | None = None  # with heading and pitch
        self._on_divider = False
        view.setMouseTracking(True)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not self._view.shot:
            return False
        place, held = event.position(), bool(event.buttons() & Qt.MouseButton.LeftButton)
        if event.type() != QEvent.Type.MouseMove or not held:
            self._aim(place, held)
        elif self._on_divider:
            rect = self._view.picture_rect()
            share = (place.x() - rect.left()) / rect.width()
            self._link.change({"view.divider": round(min(max(share, 0), 1), 3)})
        elif self._start:
            self._turn(place, *self._start)
        return False

    def _aim(self, place: QPointF, held: bool) -> None:
        assert self._view.shot
        settings, rect = self._link.settings, self._view.picture_rect()
        divider_x = rect.left() + settings.view.divider * rect.width()
        self._on_divider = settings.view.compare and abs(place.x() - divider_x) < GRIP_PX
        self._start, cursor = None, Qt.CursorShape.ArrowCursor
        if self._on_divider:
            cursor = Qt.CursorShape.SplitHCursor
        elif "world" in self._view.shot.scene.anchors:
            pitch_deg = self._link.session.pipeline.anchors.pitch_deg(settings)
            self._start = place, settings.camera.heading_deg, pitch_deg
            cursor = Qt.CursorShape.ClosedHandCursor if held else Qt.CursorShape.OpenHandCursor
        self._view.setCursor(cursor)

    def _turn(self, place: QPointF, start: QPointF, heading_deg: float, pitch_deg: float) -> None:
        """Turns the camera the other way, so that the objects follow the pointer."""
        assert self._view.shot
        rect, shot = self._view.picture_rect(), self._view.shot
        focal_px = shot.frame.intrinsics.focal_px(rect.width())
        now, before = place - rect.center(), start - rect.center()
        right_deg, down_deg = (
            math.degrees(math.atan(end / focal_px) - math.atan(begin / focal_px))
            for end, begin in ((now.x(), before.x()), (now.y(), before.y()))
        )
        heading_deg += right_deg if shot.mirrored else -right_deg
        self._link.change(
            {
                "camera.heading_deg": round(math.remainder(heading_deg, 360), 2),
                "camera.pitch_deg": round(min(max(pitch_deg + down_deg, -90), 90), 2),
            }
        )
