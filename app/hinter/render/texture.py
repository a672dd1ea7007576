"""A texture that follows a CPU array, and a framebuffer that follows a size."""

from collections.abc import Callable

import moderngl
import numpy as np

from hinter.core.images import size_of

SRGB8_ALPHA8 = 0x8C43
# Texture units. OpenGL 3.3 has at least 48, of which a shader may use any 16.
PICTURE_UNIT, GUIDE_UNIT, SKY_COLOUR_UNIT, OWN_SHADOW_UNIT = range(4)
OWN_UNIT = 4  # the first that a painter may use as it likes
FIRST_LAYER_UNIT = 20
SPARE_UNIT = 31
NOTHING = np.zeros((1, 1), np.float32)


class TextureBinding:
    """One texture unit. Arrays never change, so one that was uploaded is not uploaded again.

    Uploads and draws come from one thread, in order: no draw can see half of an upload.
    """

    def __init__(self, gl: moderngl.Context, unit: int, filters: bool = True) -> None:
        self.unit = unit
        self._filters = filters
        self.pixels: np.ndarray = NOTHING  # as they were uploaded
        self._gl = gl
        self._texture: moderngl.Texture | None = None
        self._array: np.ndarray | None = None

    def hold(
        self, array: np.ndarray | None, prepare: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> None:
        array = NOTHING if array is None else array
        if array is not self._array or not self._texture:
            self.pixels = np.ascontiguousarray(prepare(array))
            self._texture = self._uploaded(self.pixels)
            self._array = array
        self._texture.use(self.unit)

    def forget(self) -> None:
        """So that the same array is prepared again."""
        self._array = None

    def _uploaded(self, pixels: np.ndarray) -> moderngl.Texture:
        channels = pixels.shape[2] if pixels.ndim == 3 else 1
        # Labels stay integers. All else is read as numbers from 0 to 1, or as floats.
        size, dtype = size_of(pixels), "u2" if pixels.dtype == np.uint16 else f"f{pixels.itemsize}"
        texture = self._texture
        if not texture or (texture.size, texture.components, texture.dtype) != (
            size,
            channels,
            dtype,
        ):
            self.release()
            texture = self._gl.texture(size, channels, dtype=dtype)
            texture.repeat_x = texture.repeat_y = False
            if not self._filters:
                texture.filter = moderngl.NEAREST, moderngl.NEAREST
        if (channels, dtype) == (4, "f1"):  # pictures, which are large
            self._gl.extra.write(texture, pixels)
        else:
            texture.write(pixels)
        return texture

    def release(self) -> None:
        if self._texture:
            self._texture.release()
        self._texture = None


class Canvas:
    """An sRGB framebuffer, so that blending can be in linear light. Its first row is the top."""

    def __init__(self, gl: moderngl.Context, size: tuple[int, int]) -> None:
        self._colour = gl.texture(size, 4, internal_format=SRGB8_ALPHA8)
        self._depth = gl.depth_renderbuffer(size)
        self.framebuffer = gl.framebuffer(self._colour, self._depth)

    def clear_depth(self) -> None:
        """It holds the logarithm of distance, for objects that pass through each other.

        The canvas must be in use.
        """
        self._colour.ctx.extra.clear_depth()

    def write(self, rgba: np.ndarray) -> None:
        self._colour.ctx.extra.write(self._colour, rgba)

    def release(self) -> None:
        for owned in (self.framebuffer, self._colour, self._depth):
            owned.release()
