"""What a painter can draw on besides the canvas, and the uniforms that go with that."""

from enum import IntEnum

import moderngl
import numpy as np

from hinter.core.camera import Projection
from hinter.render.program import Uniforms, with_constants

GROWTH_PX = 120  # Software GL would compile its shaders again for a side that is a power of two.
LEAST_CLEARED_WHOLE = 0.1  # of a target's area


class Target(IntEnum):
    """targets.glsl numbers them the same."""

    CANVAS = 0
    OBJECT_BUFFER = 1
    LIGHT_VIEW = 2


class OffscreenTarget:
    """A framebuffer that grows to the largest size asked of it, and is then used in part."""

    def __init__(
        self, gl: moderngl.Context, dtype: str, samples: int = 0, with_depth: bool = True
    ) -> None:
        self.samples = samples
        self._gl = gl
        self._dtype = dtype
        self._with_depth = with_depth
        self.textures: list[moderngl.Texture] = []  # of colour, and then of depth
        self._framebuffer: moderngl.Framebuffer | None = None

    def use(self, size: tuple[int, int], clear: bool = True) -> moderngl.Framebuffer:
        """Draws into that much of it, from its first pixel."""
        known = self._framebuffer.size if self._framebuffer else (0, 0)
        if not self._framebuffer or np.greater(size, known).any():
            width, height = np.maximum(-(-np.array(size) // GROWTH_PX) * GROWTH_PX, known).tolist()
            self._framebuffer = self._made((width, height))
        framebuffer = self._framebuffer
        framebuffer.viewport = area = (0, 0, *size)
        framebuffer.use()
        if clear:
            # Software GL clears a part by shading it, which is far slower for each pixel.
            is_small_part = np.prod(size) < LEAST_CLEARED_WHOLE * np.prod(framebuffer.size)
            framebuffer.clear(viewport=area if is_small_part else (0, 0, *framebuffer.size))
        return framebuffer

    def release(self) -> None:
        for owned in (self._framebuffer, *self.textures):
            if owned:
                owned.release()
        self._framebuffer = None
        self.textures = []

    def _made(self, size: tuple[int, int]) -> moderngl.Framebuffer:
        textures = [self._gl.texture(size, 4, samples=self.samples, dtype=self._dtype)]
        if self._with_depth:
            textures.append(self._gl.depth_texture(size, samples=self.samples))
            if not self.samples:
                textures[1].compare_func = ""  # so that it is read as a number
        # Before the old one goes, because making a framebuffer binds the one that was in use again.
        framebuffer = self._gl.framebuffer(*textures)
        self.release()
        self.textures = textures
        return framebuffer


def offscreen_uniforms(target: Target, lens: Projection, near_m: float, far_m: float) -> Uniforms:
    """For drawing through that lens, with a range of depth of its own."""
    clip_from_camera = lens.clip_from_camera.copy()
    clip_from_camera[2] = np.array([0, far_m + near_m, 0, -2 * far_m * near_m]) / (far_m - near_m)
    uniforms = {
        "clip_from_camera": clip_from_camera,
        "focal_px": lens.focal_px,
        "spherical": lens.spherical,
        "range_m": (near_m, far_m),
        "filter_px": 1.0,
    }
    return with_constants(uniforms, TARGET=target)
