"""OpenGL contexts: one of Hinter's own without a window, or one that a toolkit made current."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import moderngl
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.images import size_of
from hinter.render.texture import SPARE_UNIT

_call = ctypes.WINFUNCTYPE if sys.platform == "win32" else ctypes.CFUNCTYPE  # type: ignore[attr-defined]
# This kind keeps the interpreter lock, since winning it back would cost more than the call.
_quick_call = ctypes.PYFUNCTYPE
WITHOUT_A_DRIVER = {
    "linux": ", or on Debian and Ubuntu install libegl1, libgl1 and libgl1-mesa-dri",
    # Qt's own opengl32sw.dll serves only the window: glcontext cannot make a context with it.
    "win32": ". With none, as in a virtual machine, unpack Mesa for Windows, and set "
    "GLCONTEXT_WIN_LIBGL to the path of its opengl32.dll",
}
NO_OPENGL = "Cannot start OpenGL 3.3: {}. Update the graphics driver"
NO_OPENGL += WITHOUT_A_DRIVER.get(sys.platform, "")
READ_FRAMEBUFFER, DRAW_FRAMEBUFFER, COLOUR_BIT, SCISSOR_TEST = 0x8CA8, 0x8CA9, 0x4000, 0x0C11
DEPTH_BIT = 0x0100
NEAREST, LINEAR, RGBA, UNSIGNED_BYTE, UNSIGNED_INT = 0x2600, 0x2601, 0x1908, 0x1401, 0x1405
TEXTURE_2D, WRAP_S, WRAP_T, BGRA = 0x0DE1, 0x2802, 0x2803, 0x80E1
SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Context:
    """moderngl's context, and the few calls that moderngl lacks or makes badly."""

    def __init__(self, gl: moderngl.Context, find: Callable[[str], int]) -> None:
        self.gl = gl
        self._find = find
        whole = ctypes.c_int
        # moderngl's own finish and read hold the interpreter lock, which freezes every thread.
        self.finish = _call(None)(find("glFinish"))
        self._read = _call(None, *[whole] * 6, ctypes.c_void_p)(find("glReadPixels"))
        self._bind = _quick_call(None, whole, whole)(find("glBindFramebuffer"))
        self._blit = _call(None, *[whole] * 10)(find("glBlitFramebuffer"))
        # moderngl knows neither the size nor the state of a window's own framebuffer.
        self.set_viewport = _quick_call(None, *[whole] * 4)(find("glViewport"))
        self._set_clear_colour = _quick_call(None, *[ctypes.c_float] * 4)(find("glClearColor"))
        self._clear = _call(None, whole)(find("glClear"))
        self._set_parameter = _quick_call(None, whole, whole, whole)(find("glTexParameteri"))
        self._set_level = _call(None, *[whole] * 8, ctypes.c_void_p)(find("glTexImage2D"))
        self._set_part = _call(None, *[whole] * 8, ctypes.c_void_p)(find("glTexSubImage2D"))
        self._use, self._bind_array = (
            _quick_call(None, whole)(find(name)) for name in ("glUseProgram", "glBindVertexArray")
        )
        self._draw_arrays = _call(None, *[whole] * 4)(find("glDrawArraysInstanced"))
        self._draw_elements = _call(None, *[whole] * 3, ctypes.c_void_p, whole)(
            find("glDrawElementsInstanced")
        )
        gl.extra = self  # for programs, which are given only moderngl's
        self.is_software = any(name in gl.info["GL_RENDERER"].lower() for name in SOFTWARE)
        self.max_texture_px: int = gl.info["GL_MAX_TEXTURE_SIZE"]
        # moderngl binds a texture here to change it, so no shader may read from this unit.
        gl.default_texture_unit = SPARE_UNIT

    def set_wrap(self, across: int, down: int) -> None:
        """For the texture that was last made or changed. moderngl has no mirrored wrapping."""
        self._set_parameter(TEXTURE_2D, WRAP_S, across)
        self._set_parameter(TEXTURE_2D, WRAP_T, down)

    def set_levels(self, levels: Sequence[np.ndarray], internal_format: int) -> None:
        """Contiguous RGBA, from the full size down, for the same texture. Other threads run."""
        for level, pixels in enumerate(levels):
            shape = internal_format, *size_of(pixels), 0, RGBA, UNSIGNED_BYTE
            self._set_level(TEXTURE_2D, level, *shape, pixels.ctypes.data)

    def bgra_texture(self, size: tuple[int, int]) -> moderngl.Texture:
        """Stored blue first, as windows are. Mesa does that if no size of channel is named."""
        texture = self.gl.texture(size, 4)
        self._set_level(TEXTURE_2D, 0, RGBA, *size, 0, BGRA, UNSIGNED_BYTE, None)
        return texture

    def write(
        self,
        texture: moderngl.Texture,
        pixels: np.ndarray,
        order: int = RGBA,
        corner: tuple[int, int] = (0, 0),
    ) -> None:
        """Writes four bytes a pixel, from that corner on. Other threads run meanwhile."""
        texture.use(SPARE_UNIT)
        pixels = np.ascontiguousarray(pixels)
        self._set_part(
            TEXTURE_2D, 0, *corner, *size_of(pixels), order, UNSIGNED_BYTE, pixels.ctypes.data
        )

    def draw(self, array: moderngl.VertexArray, mode: int, vertices: int, instances: int) -> None:
        """Other threads run meanwhile. Software GL may compile here, or finish earlier drawings."""
        self._use(array.program.glo)
        self._bind_array(array.glo)
        if array.index_buffer:
            self._draw_elements(mode, vertices, UNSIGNED_INT, None, instances)
        else:
            self._draw_arrays(mode, 0, vertices, instances)

    def draw_into(self, target: int, size: tuple[int, int]) -> None:
        """Until a moderngl framebuffer is used again."""
        self._bind(DRAW_FRAMEBUFFER, target)
        self.set_viewport(0, 0, *size)
        self.gl.disable_direct(SCISSOR_TEST)

    def clear(self, colour: tuple[float, ...]) -> None:
        """Fills the framebuffer that `draw_into` has named."""
        self._set_clear_colour(*colour)
        self._clear(COLOUR_BIT)

    def clear_depth(self) -> None:
        """Of the framebuffer in use. moderngl's own call clears the colour too."""
        self._clear(DEPTH_BIT)

    def copy_flipped(self, source: moderngl.Framebuffer, box: tuple[int, ...]) -> None:
        """A top-row-first picture, into the left, bottom, width and height of the target."""
        left, bottom, width, height = box
        self._bind(READ_FRAMEBUFFER, source.glo)
        corners = (left, bottom + height, left + width, bottom)
        exact = source.size == (width, height)
        self._blit(0, 0, *source.size, *corners, COLOUR_BIT, NEAREST if exact else LINEAR)

    def read(self, source: moderngl.Framebuffer, box: tuple[int, int, int, int]) -> np.ndarray:
        """The bytes as they are stored, as RGBA. Other threads run while it waits."""
        pixels = np.empty((box[3], box[2], 4), np.uint8)
        self._bind(READ_FRAMEBUFFER, source.glo)
        self._read(*box, RGBA, UNSIGNED_BYTE, pixels.ctypes.data)
        return pixels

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


class Owned(Protocol):
    def release(self) -> None: ...


def release_all(*owned: Owned | None) -> None:
    for one in filter(None, owned):
        one.release()
