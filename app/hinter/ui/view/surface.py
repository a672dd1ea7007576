"""The native OpenGL window that the picture is drawn in. Qt's thread runs it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat
from PySide6.QtOpenGL import QOpenGLWindow

from hinter.core.errors import HinterError
from hinter.render.context import NO_OPENGL, borrowed_context
from hinter.render.renderer import Renderer


def surface_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    return wanted


def check_opengl() -> None:
    """Without OpenGL, Qt would show a black window and say nothing useful."""
    context = QOpenGLContext()
    surface = QOffscreenSurface()
    if context.create():
        surface.create()
    if not (surface.isValid() and context.makeCurrent(surface)):
        raise HinterError(NO_OPENGL.format("the driver gives no such context"))
    context.doneCurrent()
    if (version := context.format().version()) < (3, 3):  # type: ignore[operator]
        raise HinterError(NO_OPENGL.format("the driver has only {}.{}".format(*version)))  # type: ignore[misc]


class GlSurface(QOpenGLWindow):
    """A QOpenGLWidget would make Qt compose the whole window through OpenGL on every frame.

    It takes no input, so clicks, drops and keys reach the widgets that it covers.
    """

    def __init__(self, paint: Callable[[Renderer], None]) -> None:
        super().__init__()
        self.setFlag(Qt.WindowType.WindowTransparentForInput)
        self.setFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.renderer: Renderer | None = None
        self._paint = paint

    def initializeGL(self) -> None:
        context = self.context()
        self.renderer = Renderer(
            borrowed_context(lambda name: context.getProcAddress(name.encode()) or 0)
        )

    def paintGL(self) -> None:
        if self.renderer:
            self._paint(self.renderer)

    def release(self) -> None:
        """Must come while the context lives, or the process crashes at exit."""
        if self.renderer:
            self.makeCurrent()
            self.renderer.release()
            self.renderer = None
            self.doneCurrent()
