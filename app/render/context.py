"""OpenGL contexts: one of Hinter's own without a window, or one that a toolkit made current."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import Any

import moderngl

from app.errors import HinterError

_call = ctypes.WINFUNCTYPE if sys.platform == "win32" else ctypes.CFUNCTYPE  # type: ignore[attr-defined]
NO_OPENGL = (
    "Cannot start OpenGL 3.3: {}. Update the graphics driver, or on Debian and Ubuntu "
    "install libegl1, libgl1 and libgl1-mesa-dri"
)
READ_FRAMEBUFFER, DRAW_FRAMEBUFFER, COLOUR_BIT, LINEAR = 0x8CA8, 0x8CA9, 0x4000, 0x2601
TEXTURE_2D, WRAP_S, WRAP_T = 0x0DE1, 0x2802, 0x2803
SPARE_UNIT = 31  # OpenGL 3.3 has at least 48, of which a shader may use any 16
SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Context:
    """moderngl's context, and the few calls that moderngl lacks or makes badly."""

    def __init__(self, gl: moderngl.Context, find: Callable[[str], int]) -> None:
        self.gl, self._find = gl, find
        whole = ctypes.c_int
        # moderngl's own finish and read hold the interpreter lock, which freezes every thread.
        self.finish = _call(None)(find("glFinish"))
        self._bind = _call(None, whole, whole)(find("glBindFramebuffer"))
        self._blit = _call(None, *[whole] * 10)(find("glBlitFramebuffer"))
        self._set_parameter = _call(None, whole, whole, whole)(find("glTexParameteri"))
        self.is_software = any(name in gl.info["GL_RENDERER"].lower() for name in SOFTWARE)
        # moderngl binds a texture here to change it, so no shader may read from this unit.
        gl.default_texture_unit = SPARE_UNIT

    def set_wrap(self, across: int, down: int) -> None:
        """For the texture that was last made or changed. moderngl has no mirrored wrapping."""
        self._set_parameter(TEXTURE_2D, WRAP_S, across)
        self._set_parameter(TEXTURE_2D, WRAP_T, down)

    def show(self, source: moderngl.Framebuffer, target: int, box: tuple[int, ...]) -> None:
        """Copies a top-row-first picture into (left, bottom, width, height) of another target."""
        left, bottom, width, height = box
        self._bind(READ_FRAMEBUFFER, source.glo)
        self._bind(DRAW_FRAMEBUFFER, target)
        corners = (left, bottom + height, left + width, bottom)
        self._blit(0, 0, *source.size, *corners, COLOUR_BIT, LINEAR)

    def count_data(self, kinds: Sequence[str] = ("Texture", "Framebuffer", "Buffer")) -> int:
        """The live objects of these kinds, to find leaks."""
        tests = [_call(ctypes.c_ubyte, ctypes.c_uint)(self._find(f"glIs{kind}")) for kind in kinds]
        highest = (probe := self.gl.buffer(reserve=4)).glo + 20_000
        probe.release()
        return sum(bool(test(name)) for test in tests for name in range(1, highest))

    def describe(self) -> str:
        return f"{self.gl.info['GL_RENDERER']}, OpenGL {self.gl.info['GL_VERSION']}"


def standalone_context() -> Context:
    """Needs no display. It is current on the calling thread until `gl.release()`."""
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        gl = moderngl.create_standalone_context(require=330, **options)
    except Exception as error:  # glcontext raises nothing more specific
        raise HinterError(NO_OPENGL.format(error)) from error
    return Context(gl, gl.mglo._context.load_opengl_function)  # type: ignore[attr-defined]


class _Loader:
    """Lets moderngl use the toolkit's functions, so that GLX, EGL, WGL and CGL all work alike."""

    def __init__(self, find: Callable[[str], int]) -> None:
        self.load_opengl_function = find

    def release(self) -> None:
        """The toolkit owns the context."""


def borrowed_context(find: Callable[[str], int]) -> Context:
    loader: Any = _Loader(find)
    try:
        return Context(moderngl.create_context(require=330, context=loader), find)
    except ValueError as error:
        raise HinterError(NO_OPENGL.format(error)) from error
