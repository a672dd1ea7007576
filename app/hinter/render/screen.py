"""Puts a drawing on a window, with the marks and notices that are no part of the picture."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import moderngl
import numpy as np

from hinter.core.images import size_of, stretched
from hinter.core.marks import Mark
from hinter.render.context import BGRA, Context, release_all
from hinter.render.marks import Marks
from hinter.render.program import Program
from hinter.render.texture import OWN_UNIT, TextureBinding

SURROUND = (0.07, 0.07, 0.08, 1.0)
Box = tuple[int, int, int, int]  # left, bottom, width and height


class Sprite(NamedTuple):
    """RGBA with alpha multiplied in, placed from the window's top left corner."""

    pixels: np.ndarray
    left: int
    top: int


class ScreenLayout(NamedTuple):
    """Where things go, in the screen's own pixels. Marks are in those over `scale`."""

    size: tuple[int, int]
    picture: Box | None
    marks: Sequence[Mark] = ()
    sprites: Sequence[Sprite] = ()
    scale: float = 1.0


# Drawn with the first layout, so that their shaders are not compiled while the picture runs.
UNSEEN_MARK = Mark((-99, -99), (-99, -99), 1.0, (0, 0, 0))
UNSEEN_SPRITE = Sprite(np.zeros((3, 3, 4), np.uint8), 0, 0)


class Screen:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._gl = context.gl
        self._marks, self._sprite = Marks(self._gl), Program(self._gl, "screen.vert", "sprite.frag")
        self._bindings: list[TextureBinding] = []
        self._copy: tuple[moderngl.Framebuffer, moderngl.Texture] | None = None
        self._copied_box: Box | None = None

    def show(self, drawing: moderngl.Framebuffer, target: int, layout: ScreenLayout) -> None:
        """`target` is the name of a toolkit's framebuffer."""
        if not self._bindings:
            layout = layout._replace(
                marks=(*layout.marks, UNSEEN_MARK), sprites=(*layout.sprites, UNSEEN_SPRITE)
            )
        box = layout.picture
        if box and self._context.is_software:
            drawing = self._as_the_window(drawing, layout.size, box)
            box = (0, 0, *layout.size)
        self._context.draw_into(target, layout.size)
        if box != (0, 0, *layout.size):
            self._context.clear(SURROUND)
        if box:
            self._context.copy_flipped(drawing, box)
        self._gl.enable_only(moderngl.BLEND)
        self._gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        width, height = layout.size
        if layout.marks:
            size = width / layout.scale, height / layout.scale
            self._marks.paint(layout.marks, size, layout.scale)
        while len(self._bindings) < len(layout.sprites):
            self._bindings.append(TextureBinding(self._gl, OWN_UNIT))
        for binding, (pixels, left, top) in zip(self._bindings, layout.sprites, strict=False):
            binding.hold(pixels)
            self._context.set_viewport(left, height - top - len(pixels), *size_of(pixels))
            self._sprite.draw_quad(sprite=OWN_UNIT)
        self._gl.disable(moderngl.BLEND)

    def pixels(self, drawing: moderngl.Framebuffer, layout: ScreenLayout) -> np.ndarray:
        """What `show` would put on a window, as RGBA."""
        colour = self._gl.renderbuffer(layout.size)
        target = self._gl.framebuffer(colour)
        self.show(drawing, target.glo, layout)
        pixels = self._context.read(target, (0, 0, *layout.size))
        target.release()
        colour.release()
        return np.ascontiguousarray(pixels[::-1])

    def _as_the_window(
        self, drawing: moderngl.Framebuffer, size: tuple[int, int], box: Box
    ) -> moderngl.Framebuffer:
        """With its size, borders and order of channels, since software GL only copies that."""
        if not self._copy or self._copy[0].size != size:
            old, texture = self._copy, self._context.bgra_texture(size)
            self._copy = self._gl.framebuffer(texture), texture
            release_all(*old or ())
            self._copied_box = None
        framebuffer, texture = self._copy
        if box != self._copied_box:
            self._copied_box = box
            framebuffer.clear(*SURROUND)
        left, bottom, width, height = box
        top = size[1] - bottom - height
        pixels = self._context.read(drawing, (0, 0, *drawing.size))
        if drawing.size != (width, height):
            pixels = stretched(pixels, (0, 0, 1, 1), (width, height))
        in_sight = pixels[max(-top, 0) : size[1] - top, max(-left, 0) : size[0] - left]
        corner = max(left, 0), max(top, 0)
        self._context.write(texture, cv2.cvtColor(in_sight, cv2.COLOR_RGBA2BGRA), BGRA, corner)
        return framebuffer

    def release(self) -> None:
        release_all(self._marks, self._sprite, *self._copy or (), *self._bindings)
