"""The picture. A paint event draws the newest packet, unless a recording has just drawn it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QObject,
    QPoint,
    QPointF,
    QRectF,
    QSize,
    QSizeF,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.images import size_of
from hinter.core.marks import Mark
from hinter.core.trace import MASK_AGE, Trace, TraceSpan
from hinter.render.readback import Receiver
from hinter.render.renderer import UPLOAD_S, Renderer
from hinter.render.screen import ScreenLayout
from hinter.runtime.live.adaptive_quality import LEVELS
from hinter.runtime.live.status import Update
from hinter.ui.view.covered import CoveredWidgets, pixels_of
from hinter.ui.view.surface import GlSurface

RETRY_MS = 40  # for an object that was not yet ready to draw


class View(QWidget):
    failed = Signal(str)
    laid_out = Signal()

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self._trace = trace
        self.setMinimumSize(240, 160)
        self.newest: Update | None = None
        self._outdated = True
        self.is_whole = True  # the last drawing left out no object that was not yet ready
        self.tints_masks = False  # while they are being corrected
        self.shows_terrain = False
        self.quality = LEVELS[0]
        self.zoom = 1.0  # over the size that fits
        self.middle = QPointF(0.5, 0.5)  # the place in the picture that is in the widget's middle
        self.marks: Callable[[], Sequence[Mark]] = tuple  # in pixels of the widget
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Picture")
        self.surface, self.covered = GlSurface(self._paint), CoveredWidgets(self)
        self.covered.changed.connect(self.surface.update)
        # The container takes it over. Unless PySide sees a parent, it deletes it first at exit.
        QObject.setParent(self.surface, self)
        self._container = QWidget.createWindowContainer(self.surface, self)
        self._container.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._container.setAcceptDrops(False)
        self._container.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stand_in: QImage | None = None  # for the surface, while the window is being copied

    def sizeHint(self) -> QSize:
        return QSize(960, 540)

    def output_rect(self) -> QRectF:
        """Where the output lies, with its shape kept. Zoomed, it is beyond the widget."""
        size = QSizeF(*self.newest.packet.view.size) if self.newest else QSizeF(self.size())
        size.scale(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        size *= self.zoom

        def start(room: float, side: float, share: float) -> float:
            if side <= room:
                return (room - side) / 2
            return min(max(room / 2 - share * side, room - side), 0)

        left = start(self.width(), size.width(), self.middle.x())
        return QRectF(QPointF(left, start(self.height(), size.height(), self.middle.y())), size)

    def picture_rect(self) -> QRectF:
        """Where the whole frame lies, of which an output of another shape shows only a part."""
        rect = self.output_rect()
        if not (self.newest and (packet := self.newest.packet).crop):
            return rect
        left, top, right, bottom = packet.part
        size = QSizeF(rect.width() / (right - left), rect.height() / (bottom - top))
        before = 1 - right if packet.view.mirrored else left
        return QRectF(rect.topLeft() - QPointF(before * size.width(), top * size.height()), size)

    def place_in(self, rect: QRectF, point: QPointF) -> tuple[float, float]:
        """Returns a point of the widget in fractions of that rectangle, unmirrored."""
        across = (point.x() - rect.x()) / rect.width()
        is_mirrored = self.state and self.state.mirrored
        return 1 - across if is_mirrored else across, (point.y() - rect.y()) / rect.height()

    @property
    def state(self) -> FrameState | None:
        return self.newest.state if self.newest else None

    def present(self, update: Update) -> None:
        reshaped = not self.newest or self.newest.packet.view.size != update.packet.view.size
        self.newest = update
        self.redraw()
        if reshaped:
            self.zoom = 1.0
            self.laid_out.emit()

    def redraw(self) -> None:
        self._outdated = True
        self.surface.update()

    def paint_now(self) -> None:
        QCoreApplication.sendEvent(self.surface, QEvent(QEvent.Type.UpdateRequest))

    def widget_packet(self) -> RenderPacket:
        """The newest, with the whole frame as its output, in pixels of the widget."""
        assert self.newest
        rect = self.picture_rect()
        size = max(round(rect.width()), 1), max(round(rect.height()), 1)
        packet = self.newest.packet
        whole = 0, 0, *packet.camera.projection.size
        return replace(packet, view=packet.view._replace(window=whole, size=size))

    def image(self, packet: RenderPacket) -> np.ndarray:
        """RGB at the packet's size, whether the window shows or not."""
        self._outdated = True
        return self.renderer().image(packet)

    def capture(self, packet: RenderPacket, size: tuple[int, int], receiver: Receiver) -> None:
        """Draws for an output. The RGBA pixels may come a few captures later."""
        renderer = self.renderer()
        self._draw(renderer, packet.at_size(size))
        # The view uses this drawing too, unless scaling it down by more than half would alias.
        is_shown = self.newest and packet is self.newest.packet
        self._outdated = not is_shown or self.zoom > 1 or size[0] > 2 * self._box()[2]
        renderer.read_later((0, 0, *size), receiver)

    def finish_captures(self) -> None:
        if self.surface.renderer:
            self.renderer().readback.drain()

    def renderer(self) -> Renderer:
        """With its context made current."""
        if not self.surface.renderer:
            raise HinterError("There is no picture yet")
        self.surface.makeCurrent()
        return self.surface.renderer

    def pixels(self) -> np.ndarray:
        """RGBA of the view with its marks, but without the widgets on it."""
        renderer = self.renderer()
        return renderer.shown(self._drawn(renderer))

    def window_pixels(self) -> np.ndarray:
        """RGBA of the whole window. Qt's own copy of it would leave the native surface out."""
        pixels = self.pixels()
        self._stand_in = QImage(pixels.data, *size_of(pixels), QImage.Format.Format_RGBX8888)
        self._stand_in.setDevicePixelRatio(self.devicePixelRatioF())
        self.covered.copying = True
        whole = self.window().grab()
        self._stand_in = None
        self.covered.copying = False
        return pixels_of(whole.toImage())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._stand_in:
            with QPainter(self) as painter:
                painter.drawImage(QPoint(), self._stand_in)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._container.resize(self.size())
        self.redraw()
        self.laid_out.emit()

    def _paint(self, renderer: Renderer) -> None:
        layout = self._drawn(renderer)._replace(sprites=self.covered.sprites())
        renderer.show(self.surface.defaultFramebufferObject(), layout)

    def _drawn(self, renderer: Renderer) -> ScreenLayout:
        """Brings the drawing up to date, and says where it goes."""
        scale = self.devicePixelRatioF()
        size = round(self.width() * scale), round(self.height() * scale)
        if not self.newest:
            return ScreenLayout(size, None)
        box = self._box()
        packet = self.newest.packet
        if self.zoom > 1:
            box, packet = self._part_in_sight(packet)
        if self._outdated:
            self._outdated = False
            width, height = (max(round(side * self.quality.resolution), 1) for side in box[2:])
            packet = packet.styled(tinted=True) if self.tints_masks else packet
            try:
                self._draw(renderer, packet.at_size((width, height)))
            except HinterError as error:
                self.failed.emit(str(error))
        return ScreenLayout(size, box, self.marks(), (), scale)

    def _draw(self, renderer: Renderer, packet: RenderPacket) -> None:
        started_s = time.perf_counter()
        self.is_whole = renderer.draw(packet.styled(samples=self.quality.samples), False, UPLOAD_S)
        if not self.is_whole:
            QTimer.singleShot(RETRY_MS, self, self.redraw)
        if renderer.context.is_software:  # which draws on other threads while this one waits
            renderer.context.finish()
        uploaded_s = started_s + renderer.upload_s
        self._trace.append(TraceSpan("upload", started_s, renderer.upload_s))
        self._trace.append(TraceSpan("drawing", uploaded_s, time.perf_counter() - uploaded_s))
        if self.state and (age_s := self.state.analysis.layers.age_s) is not None:
            self._trace.append(TraceSpan(MASK_AGE, started_s, age_s))

    def _part_in_sight(
        self, packet: RenderPacket
    ) -> tuple[tuple[int, int, int, int], RenderPacket]:
        """Its box on the screen, and a packet for those whole pixels of the source."""
        rect = self.output_rect()
        size = np.array(packet.view.size)
        corner = np.array([rect.x(), rect.y()])
        per_px = rect.width() / size[0]
        low = np.maximum(np.floor(-corner / per_px), 0).astype(int)
        high = np.minimum(np.ceil(((self.width(), self.height()) - corner) / per_px), size).astype(
            int
        )
        scale = self.devicePixelRatioF()
        (left, top), (right, bottom) = (
            np.round((corner + np.array([low, high]) * per_px) * scale).astype(int).tolist()
        )
        start = size[0] - high[0] if packet.view.mirrored else low[0]
        from_left, from_top = packet.view.window[:2]
        across, down = (high - low).tolist()
        window = from_left + int(start), from_top + int(low[1]), across, down
        box = left, round(self.height() * scale) - bottom, right - left, bottom - top
        return box, replace(packet, view=packet.view._replace(window=window))

    def _box(self) -> tuple[int, int, int, int]:
        scale = self.devicePixelRatioF()
        rect = self.output_rect()
        left, top, width, height = (round(v * scale) for v in rect.getRect())  # type: ignore[attr-defined]
        return left, round(self.height() * scale) - top - height, max(width, 1), max(height, 1)
