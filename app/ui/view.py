"""The picture. A paint event draws the newest shot, unless a recording has just drawn it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from app.errors import HinterError
from app.output import framing
from app.render.context import NO_OPENGL, borrowed_context
from app.render.lens import Lens
from app.render.marks import Mark
from app.render.readback import Receiver
from app.render.renderer import UPLOAD_S, Renderer
from app.render.shot import Shot
from app.trace import MASK_AGE, Span, Trace


def surface_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    return wanted


def check_opengl() -> None:
    """Without OpenGL, Qt would show a black window and say nothing useful."""
    context, surface = QOpenGLContext(), QOffscreenSurface()
    if context.create():
        surface.create()
    if not (surface.isValid() and context.makeCurrent(surface)):
        raise HinterError(NO_OPENGL.format("the driver gives no such context"))
    context.doneCurrent()
    if (version := context.format().version()) < (3, 3):  # type: ignore[operator]
        raise HinterError(NO_OPENGL.format("the driver has only {}.{}".format(*version)))  # type: ignore[misc]


class View(QOpenGLWidget):
    failed = Signal(str)
    laid_out = Signal()

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self._trace = trace
        self.setMinimumSize(240, 160)
        self.shot: Shot | None = None
        self._renderer: Renderer | None = None
        self._outdated = True
        self.tints_mask = False  # while it is being corrected
        self.resolution = 1.0  # of the view's own
        self.hasty = False
        self.markers: list[Callable[[], Sequence[Mark]]] = []  # in pixels of the widget
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Picture")

    def sizeHint(self) -> QSize:
        return QSize(960, 540)

    def picture_rect(self) -> QRectF:
        """Where the picture lies in the widget, with its shape kept."""
        size = QSizeF(*self.shot.frame.size) if self.shot else QSizeF(self.size())
        size.scale(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        rect = QRectF(0, 0, size.width(), size.height())
        rect.moveCenter(QRectF(self.rect()).center())
        return rect

    def present(self, shot: Shot) -> None:
        reshaped = not self.shot or self.shot.frame.size != shot.frame.size
        self.shot, self._outdated = shot, True
        self.update()
        if reshaped:
            self.laid_out.emit()

    def redraw(self) -> None:
        self._outdated = True
        self.update()

    def lens(self) -> Lens:
        """For pixels of the widget, from the picture's top left corner."""
        assert self.shot
        rect = self.picture_rect()
        return Lens(self.shot, (max(round(rect.width()), 1), max(round(rect.height()), 1)))

    def image(self, shot: Shot) -> np.ndarray:
        """RGB at the frame's size, whether the window shows or not."""
        self._outdated = True
        return self.renderer().image(shot)

    def capture(self, shot: Shot, size: tuple[int, int], receiver: Receiver) -> None:
        """Draws for an output, in its framing. The RGBA pixels may come a few captures later."""
        renderer = self.renderer()
        self._draw(renderer, shot, size)
        # The view uses this drawing too, unless scaling it down by more than half would alias.
        self._outdated = shot is not self.shot or size[0] > 2 * self._box()[2]
        renderer.read_later(framing.box_in(size, shot.settings.output.framing), receiver)

    def finish_captures(self) -> None:
        if self._renderer:
            self.renderer().readback.drain()

    def renderer(self) -> Renderer:
        """With its context made current."""
        if not self._renderer:
            raise HinterError("There is no picture yet")
        self.makeCurrent()
        return self._renderer

    def initializeGL(self) -> None:
        context = self.context()
        self._renderer = Renderer(
            borrowed_context(lambda name: context.getProcAddress(name.encode()) or 0)
        )
        self._outdated = True
        context.aboutToBeDestroyed.connect(self.release)

    def release(self) -> None:
        """Must come while the context lives, or the process crashes at exit."""
        if self._renderer:
            self.context().aboutToBeDestroyed.disconnect(self.release)
            self.makeCurrent()
            self._renderer.release()
            self._renderer = None
            self.doneCurrent()

    def resizeGL(self, width: int, height: int) -> None:
        self._outdated = True
        self.laid_out.emit()

    def paintGL(self) -> None:
        if not self._renderer:
            return
        box = self._box() if self.shot else None
        if self.shot and box and self._outdated:
            self._outdated = False
            try:
                width, height = (max(round(side * self.resolution), 1) for side in box[2:])
                shot = replace(self.shot, tinted=True) if self.tints_mask else self.shot
                self._draw(self._renderer, shot, (width, height))
            except HinterError as error:
                self.failed.emit(str(error))
        marks = [mark for make in self.markers for mark in make()] if self.shot else []
        self._renderer.show(self.defaultFramebufferObject(), box, marks, self.devicePixelRatioF())

    def _draw(self, renderer: Renderer, shot: Shot, size: tuple[int, int]) -> None:
        started_s = time.perf_counter()
        if not renderer.draw(replace(shot, hasty=self.hasty), size, upload_s=UPLOAD_S):
            QTimer.singleShot(0, self, self.redraw)
        if renderer.context.is_software:  # which draws on other threads while this one waits
            renderer.context.finish()
        uploaded_s = started_s + renderer.upload_s
        self._trace.append(Span("upload", started_s, renderer.upload_s))
        self._trace.append(Span("drawing", uploaded_s, time.perf_counter() - uploaded_s))
        if shot.mask_age_s is not None:
            self._trace.append(Span(MASK_AGE, started_s, shot.mask_age_s))

    def _box(self) -> tuple[int, int, int, int]:
        scale, rect = self.devicePixelRatioF(), self.picture_rect()
        left, top, width, height = (round(v * scale) for v in rect.getRect())  # type: ignore[attr-defined]
        return left, round(self.height() * scale) - top - height, max(width, 1), max(height, 1)
