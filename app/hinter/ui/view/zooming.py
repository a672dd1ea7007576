"""Zooms and pans the view: Ctrl and the wheel, a drag with the middle or right button, and keys."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent

from hinter.ui.actions import action
from hinter.ui.view.view import View

STEP, NOTCH = 1.4, 120
LARGEST_PIXEL = 8.0  # of the picture, in the screen's
PANNING = Qt.MouseButton.MiddleButton | Qt.MouseButton.RightButton


class Zooming(QObject):
    """Made after the pointer, it sees the view's events first."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view = view
        self._held = QPointF()
        keys = QKeySequence.StandardKey
        self.closer = action(self, "Zoom &in", lambda: self._zoom_to(view.zoom * STEP), keys.ZoomIn)
        self.farther = action(
            self, "Zoom &out", lambda: self._zoom_to(view.zoom / STEP), keys.ZoomOut
        )
        self.fit = action(self, "&Whole picture", lambda: self._zoom_to(1), "Ctrl+0")
        self.actual = action(
            self, "&Actual pixels", lambda: self._zoom_to(self._actual()), "Ctrl+1"
        )
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QWheelEvent)
            and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self._zoom_to(
                self._view.zoom * STEP ** (event.angleDelta().y() / NOTCH), event.position()
            )
            return True
        if isinstance(event, QMouseEvent) and event.buttons() & PANNING:
            if event.type() == QEvent.Type.MouseMove:
                self._put(self._held, event.position())
            else:
                self._held = self._place_under(event.position())
            return True
        return False

    def _actual(self) -> float:
        """The zoom at which a pixel of the picture is one of the screen."""
        view = self._view
        fitted_px = view.output_rect().width() / view.zoom * view.devicePixelRatioF()
        return view.newest.packet.view.size[0] / fitted_px if view.newest else 1.0

    def _zoom_to(self, zoom: float, about: QPointF | None = None) -> None:
        about = QRectF(self._view.rect()).center() if about is None else about
        place = self._place_under(about)
        self._view.zoom = max(min(zoom, LARGEST_PIXEL * self._actual()), 1.0)
        self._put(place, about)

    def _place_under(self, point: QPointF) -> QPointF:
        rect = self._view.output_rect()
        return QPointF(
            (point.x() - rect.x()) / rect.width(), (point.y() - rect.y()) / rect.height()
        )

    def _put(self, place: QPointF, under: QPointF) -> None:
        view = self._view
        rect = self._view.output_rect()
        aside = QRectF(view.rect()).center() - under
        view.middle = place + QPointF(aside.x() / rect.width(), aside.y() / rect.height())
        view.redraw()
