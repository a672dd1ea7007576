"""The view from above, in a corner of the picture. A path's points can be dragged in it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from hinter.core import space
from hinter.core.marks import AMBER, BLUE, WHITE
from hinter.editing import paths
from hinter.editing.overhead import OverheadFraming, overhead_picture
from hinter.editing.path_editing import PathEditing
from hinter.ui.view.view import View

SIDE_PX, MOST_SHARE, MARGIN_PX = 280, 0.55, 12
REFRESH_MS = 200
ZOOM_PER_NOTCH = 0.85
SPANS_M = (0.05, 100_000)
STEP = 0.01  # of the side, for an arrow key
Key = Qt.Key
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
TURNS = {Key.Key_PageUp: -1, Key.Key_PageDown: 1}
ZOOMS = {Key.Key_Plus: 1, Key.Key_Minus: -1}
REMOVING = (Key.Key_Delete, Key.Key_Backspace)
ADDING = (Key.Key_Insert, Key.Key_Return)
TIP = (
    "Striped ground is out of the camera's sight. Click to add a point, drag one to move it, and "
    "turn the wheel to zoom.\nKeys: Enter adds a point, Delete removes it, the arrows move it, "
    "and Page Up and Page Down choose another."
)


class OverheadView(QWidget):
    """`source_end_s` tells when a new path is to be finished."""

    def __init__(
        self, view: View, editing: PathEditing, source_end_s: Callable[[], float | None]
    ) -> None:
        super().__init__(view)
        self._view = view
        self._editing = editing
        self._source_end_s = source_end_s
        self.framing: OverheadFraming | None = None
        self._framed_for: object = None
        self._drawn_for: object = None
        self._shown: object = None
        self._picture = QImage()
        self._eye = np.eye(4)  # foot-from-camera
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        self.setAccessibleName("The path from above")
        self.setToolTip(TIP)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()
        view.covered.add(self, at_the_back=True)  # so that it covers no notice
        view.laid_out.connect(self._lay_out)

    def switch(self, on: bool) -> None:
        """While it is on, it shows whenever the selected object stands on tracked ground."""
        self._framed_for = None
        if on:
            self._timer.start()
            self.refresh()
        else:
            self._timer.stop()
            self.hide()

    def refresh(self) -> None:
        obj = self._editing.walker
        newest = self._view.newest
        pose = paths.camera_from_foot(newest.state, obj.foot) if obj and newest else None
        if not (obj and newest) or pose is None:
            self.hide()
            return
        self._eye = space.inverse(pose)
        points_m = paths.points_of(obj)
        framed_for = obj.id, obj.foot, newest.state.mirrored
        is_outside = self.framing and np.abs(self.framing.places(points_m) - 0.5).max() > 0.501
        is_outside = is_outside and not self._editing.is_dragging
        is_changed = obj is not self._shown
        if is_changed:
            self._shown = obj
            self.update()
        if not self.framing or framed_for != self._framed_for or (is_outside and is_changed):
            self._framed_for = framed_for
            self.framing = OverheadFraming.around(points_m, self._eye[:3, 3], newest.state.mirrored)
        self._lay_out()
        drawn_for = newest.state.analysis, self.framing.span_m, *self.framing.middle_m, self.width()
        if drawn_for != self._drawn_for:
            self._drawn_for = drawn_for
            side_px = self.width()
            pixels = overhead_picture(newest.packet, pose, self.framing, side_px)
            image = QImage(pixels.data, side_px, side_px, 3 * side_px, QImage.Format.Format_RGB888)
            self._picture = image.copy()
            self.update()
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not ((obj := self._editing.walker) and self.framing):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawImage(self.rect(), self._picture)
            self._paint_camera(painter)
            curve = QPolygonF(self._points(paths.curve_of(obj)))
            for colour, width_px in ((QColor("black"), 4), (QColor.fromRgbF(*AMBER), 2)):
                painter.setPen(QPen(colour, width_px))
                painter.drawPolyline(curve)
            painter.setPen(QPen(QColor("black"), 1))
            for index, point in enumerate(self._points(paths.points_of(obj))):
                is_chosen = index == self._editing.chosen
                painter.setBrush(QColor.fromRgbF(*(BLUE if is_chosen else WHITE)))
                painter.drawEllipse(point, 5, 5)
            if self._view.state and (walk := obj.walk(self._view.state.frame.time_s)):
                (now,) = self._points(np.array([walk.position_m + obj.position_m]))
                painter.setBrush(QColor.fromRgbF(*AMBER))
                painter.drawEllipse(now, 3.5, 3.5)
            self._paint_frame(painter, self.framing.span_m)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        obj = self._editing.walker
        if not (obj and self.framing) or event.button() != Qt.MouseButton.LeftButton:
            return
        framing = self.framing
        at_px = np.array(event.position().toTuple())
        removes = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._editing.press(
            at_px,
            lambda points_m: framing.places(points_m) * self.width(),
            lambda: self._ground_m(at_px),
            self._source_end_s(),
            removes,
        )
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at_px = np.clip(event.position().toTuple(), 0, self.width())
        self._editing.drag(self._ground_m(at_px))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._editing.release()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(event.angleDelta().y() / 120, np.array(event.position().toTuple()))

    def event(self, event: QEvent) -> bool:
        """Its own keys come before the window's shortcuts."""
        own = (*ARROWS, *TURNS, *ZOOMS, *REMOVING, *ADDING)
        is_asked = event.type() == QEvent.Type.ShortcutOverride
        if is_asked and isinstance(event, QKeyEvent) and event.key() in own:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Key(event.key())
        if key in ARROWS and self.framing:
            middle_m, to_m = self.framing.points_m(0.5 + np.outer((0, STEP), ARROWS[key]))
            self._editing.nudge(to_m - middle_m)
        elif key in TURNS:
            self._editing.choose_next(TURNS[key])
        elif key in ZOOMS:
            self._zoom(ZOOMS[key], np.full(2, self.width() / 2))
        elif key in REMOVING:
            self._editing.remove_chosen()
        elif key in ADDING and self.framing:
            self._editing.extend(10 * STEP * self.framing.span_m, self._source_end_s())
        else:
            super().keyPressEvent(event)
        self.update()

    def _zoom(self, notches: float, about_px: np.ndarray) -> None:
        if framing := self.framing:
            span_m = float(np.clip(framing.span_m * ZOOM_PER_NOTCH**notches, *SPANS_M))
            held_m = self._ground_m(about_px)[:2]
            middle_m = held_m + (framing.middle_m - held_m) * span_m / framing.span_m
            self.framing = framing._replace(middle_m=middle_m, span_m=span_m)
            self.refresh()

    def _ground_m(self, at_px: np.ndarray) -> np.ndarray:
        assert self.framing
        return self.framing.points_m(at_px[None] / self.width())[0]

    def _points(self, points_m: np.ndarray) -> list[QPointF]:
        assert self.framing
        return [QPointF(x, y) for x, y in self.framing.places(points_m) * self.width()]

    def _paint_camera(self, painter: QPainter) -> None:
        """As the edges of what it sees."""
        if not (self._view.state and self.framing):
            return
        rays = self._view.state.frame.projection.rays_at(np.array([(0, 0.5), (1, 0.5)]))
        reach_m = self.framing.span_m + np.linalg.norm(self._eye[:2, 3] - self.framing.middle_m)
        left, eye, right = self._points(space.moved(np.insert(rays * reach_m, 1, 0, 0), self._eye))
        painter.setPen(QPen(QColor(255, 255, 255, 130), 1))
        painter.drawPolyline([left, eye, right])
        painter.setBrush(QColor("white"))
        painter.drawEllipse(eye, 3, 3)

    def _paint_frame(self, painter: QPainter, span_m: float) -> None:
        caption = QRectF(0, 0, self.width(), self.fontMetrics().height() + 6)
        painter.fillRect(caption, QColor(20, 22, 26, 215))
        painter.setPen(QColor("white"))
        text = f"From above, {span_m:.3g} m across"
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, text)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor.fromRgbF(*(BLUE if self.hasFocus() else WHITE)), 2))
        painter.drawRect(self.rect())

    def _lay_out(self) -> None:
        side_px = min(SIDE_PX, round(MOST_SHARE * min(self._view.width(), self._view.height())))
        self.setGeometry(self._view.width() - side_px - MARGIN_PX, MARGIN_PX, side_px, side_px)
