"""Draws shots into its own framebuffer. Only the thread of its context may use it."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import cv2
import moderngl
import numpy as np

from app.colour import linear_from_srgb, srgb_from_linear
from app.errors import HinterError
from app.frame import resized
from app.render.context import Context, standalone_context
from app.render.layers import LAYERS, Layers
from app.render.lens import Lens
from app.render.overlay import Overlay
from app.render.painters import Painters
from app.render.placing import Piece, far_to_near
from app.render.program import Quad
from app.render.readback import Readback, Receiver
from app.render.screen import Layout, Screen
from app.render.shot import Mask, Shot
from app.render.texture import OWN_UNIT, Canvas, Slot
from app.render.tiles import tiles

FRAMEBUFFER_SRGB = 0x8DB9
SLOTS = ("picture", "guide", "sky_colour", "classes")
PASSES = ("video", "checker", "mask", "classes", "tint")
GHOST_OPACITY = 0.3
TINTS = {True: (1.0, 0.15, 0.55), False: (0.1, 0.95, 0.55)}  # by whether the mask is stale
TILE_PX = 4096
UPLOAD_S = 0.008  # what a live frame can spare for a mesh that has just loaded


class Renderer:
    """Holds nothing that it cannot rebuild from a shot."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._gl = gl = context.gl
        self.upload_s = 0.0  # of the last drawing's picture
        self.tile_px = min(TILE_PX, gl.info["GL_MAX_TEXTURE_SIZE"])
        self.readback, self._painters = Readback(context), Painters(context)
        self._slots = {name: Slot(gl, unit) for unit, name in enumerate(SLOTS)}
        for name in ("picture", "guide"):  # which on software GL have the canvas's own size
            self._slots[name].filters = not context.is_software
        self._layers, self._overlay = Layers(gl, len(SLOTS)), Overlay(gl, OWN_UNIT)
        self._passes = {name: Quad(gl, "screen.vert", f"{name}.frag") for name in PASSES}
        self._screen, self._canvas = Screen(context), Canvas(gl, (1, 1))
        self._scale_to: tuple[int, int] | None = None

    def draw(
        self,
        shot: Shot,
        size: tuple[int, int] | None = None,
        clear: bool = False,
        upload_s: float = math.inf,
    ) -> bool:
        """At `size`, or the frame's. With `clear`, the objects view has no backdrop.

        False if a mesh was left out, because putting it on the GPU takes more than `upload_s`.
        """
        size = self._begin(shot, size)
        self._painters.resident.begin(upload_s)
        view, canvas = shot.settings.view, self._canvas.framebuffer
        if view.mode == "objects" and clear:
            canvas.clear()
        elif view.mode == "objects":
            self._passes["checker"].draw()
        elif view.mode != "mask":
            self._draw_video(shot)
        if view.mode == "classes" and shot.labels is not None:
            with self._blending():
                self._slots["classes"].hold(shot.labels)
                unit = self._slots["classes"].unit
                self._passes["classes"].draw(labels=unit, mirrored=shot.mirrored, part=shot.part)
        pieces = [] if view.mode == "classes" else far_to_near(shot)
        start, end = (1 - shot.part[2], 1 - shot.part[0]) if shot.mirrored else shot.part[::2]
        whole_px = round(size[0] / (end - start))  # of the frame, if this is a tile of it
        divider = round(view.divider * whole_px) - round(start * whole_px) if view.compare else -1
        split = min(max(divider, 0), size[0])
        for left, right, stale in ((0, split, True), (split, size[0], False)):
            if right > left:
                canvas.scissor = (left, 0, right - left, size[1])
                self._draw_side(shot, pieces, stale)
        canvas.scissor = None  # type: ignore[assignment]
        if view.overlay and shot.instances:
            with self._blending():
                self._overlay.paint(shot, size)
        if divider == split:
            canvas.clear(1, 1, 1, 1, viewport=(max(split - 1, 0), 0, 1 + bool(split), size[1]))
        return not self._painters.resident.unfinished

    def confidence(self, shot: Shot, layer: str) -> np.ndarray:
        """A layer as the occlusion shader sees it before threshold and softness, in 8-bit grey."""

        def of_tile(tile: Shot) -> np.ndarray:
            self._begin(tile, None)
            masks = {"sky": tile.masks[layer]} if layer in tile.masks else {}
            self._passes["mask"].draw(**self._layer_uniforms(tile, masks, LAYERS), bare=True)
            return cv2.extractChannel(self.read(), 0)

        corrections = shot.corrections if layer == "sky" else None
        return self._in_tiles(replace(shot, mirrored=False, corrections=corrections), of_tile)

    def image(self, shot: Shot, with_alpha: bool = False) -> np.ndarray:
        """RGB at the frame's size, however large, or RGBA with straight alpha."""

        def of_tile(tile: Shot) -> np.ndarray:
            self.draw(tile, clear=with_alpha)
            pixels = self.read()
            return _straightened(pixels) if with_alpha else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)

        return self._in_tiles(shot, of_tile)

    def upload(self, shot: Shot) -> None:
        """Only puts the masks on the GPU, as drawing would."""
        self._layer_uniforms(shot, shot.masks, LAYERS)

    def read(self) -> np.ndarray:
        """The last drawing as sRGB, with alpha that is multiplied in, in linear light."""
        return self.context.read(self._canvas.framebuffer, (0, 0, *self._canvas.framebuffer.size))

    def read_later(self, box: tuple[int, int, int, int], receiver: Receiver) -> None:
        """The last drawing's left, top, width and height, without waiting for a GPU."""
        self.readback.start(self._canvas.framebuffer, box, receiver)

    def show(self, target: int, layout: Layout) -> None:
        """Copies the last drawing into a toolkit's framebuffer."""
        self._screen.show(self._canvas.framebuffer, target, layout)

    def shown(self, layout: Layout) -> np.ndarray:
        """What `show` puts on the screen, as RGBA."""
        return self._screen.pixels(self._canvas.framebuffer, layout)

    def release(self) -> None:
        parts: tuple[Any, ...] = (
            self.readback,
            self._painters,
            self._layers,
            self._overlay,
            self._screen,
        )
        for owned in (*parts, *self._passes.values(), *self._slots.values(), self._canvas):
            owned.release()

    def _in_tiles(self, shot: Shot, make: Callable[[Shot], np.ndarray]) -> np.ndarray:
        if max(shot.frame.size) <= self.tile_px:
            return make(shot)
        whole = None
        for window, tile in tiles(shot, self.tile_px):
            pixels = make(tile)
            if whole is None:
                whole = np.empty((*shot.frame.image.shape[:2], *pixels.shape[2:]), np.uint8)
            whole[window] = pixels
        assert whole is not None
        return whole

    def _begin(self, shot: Shot, size: tuple[int, int] | None) -> tuple[int, int]:
        size, limit = size or shot.frame.size, self._gl.info["GL_MAX_TEXTURE_SIZE"]
        if max(size) > limit:
            raise HinterError(f"Cannot draw {size[0]}×{size[1]}: OpenGL's limit here is {limit}")
        if size != self._canvas.framebuffer.size:
            # In this order, because making a framebuffer binds the one that was in use again.
            old, self._canvas = self._canvas, Canvas(self._gl, size)
            old.release()
        self._canvas.framebuffer.use()
        self._gl.enable_only(moderngl.NOTHING)
        # Bilinear sampling aliases below half size, and a huge photo need not be uploaded whole.
        too_large = shot.frame.size[0] > 2 * size[0] or max(shot.frame.size) > limit
        scale_to = size if too_large or self.context.is_software else None
        if scale_to != self._scale_to:
            self._scale_to = scale_to
            self._slots["picture"].release()
            self._slots["guide"].release()
        started_s = time.perf_counter()
        self._slots["picture"].hold(shot.frame.image, self._rgba)
        self.upload_s = time.perf_counter() - started_s
        return size

    def _rgba(self, image: np.ndarray) -> np.ndarray:
        # Drivers convert three-channel uploads far more slowly than OpenCV does.
        image = resized(image, self._scale_to) if self._scale_to else image
        return cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)

    def _draw_video(self, shot: Shot) -> None:
        picture = self._slots["picture"]
        if self.context.is_software:  # where a pass over the frame costs ten times a copy
            self._canvas.write(cv2.flip(picture.pixels, 1) if shot.mirrored else picture.pixels)
        else:
            self._passes["video"].draw(picture=picture.unit, mirrored=shot.mirrored)

    def _draw_side(self, shot: Shot, pieces: list[Piece], stale: bool) -> None:
        view, occlusion = shot.settings.view, shot.settings.occlusion
        masks = shot.stale_masks if stale else shot.masks

        def layers(names: Collection[str]) -> dict[str, Any]:
            return self._layer_uniforms(shot, masks, names if occlusion.enabled else ())

        if view.mode == "mask":
            self._passes["mask"].draw(**layers(shot.scene.layers), bare=False)
            return
        if shot.tinted or (view.compare and view.tint):
            with self._blending():
                self._passes["tint"].draw(**layers(shot.scene.layers), tint=TINTS[stale])
        if not pieces:
            return
        self._slots["sky_colour"].hold(shot.sky_colour)
        shared = {
            "picture": self._slots["picture"].unit,
            "sky_colour": self._slots["sky_colour"].unit,
            "unmix": occlusion.unmix and not stale,
            "alone": view.mode == "objects",
            "least_visible": GHOST_OPACITY if view.mode == "ghost" else 0.0,
        }
        with self._blending(in_linear_light=True):
            lens = Lens(shot, self._canvas.framebuffer.size)
            self._painters.paint(pieces, shot, lens, lambda names: shared | layers(names))

    def _layer_uniforms(
        self, shot: Shot, masks: Mapping[str, Mask], used: Collection[str]
    ) -> dict[str, Any]:
        guide = self._slots["picture"]
        if shot.guide is not None and any(m.coefficients is not None for m in masks.values()):
            guide = self._slots["guide"]
            guide.hold(shot.guide, self._rgba)
        own = {"guide": guide.unit, "canvas_px": self._canvas.framebuffer.size}
        return self._layers.bind(shot, masks, used) | own

    @contextmanager
    def _blending(self, in_linear_light: bool = False) -> Iterator[None]:
        self._gl.enable(moderngl.BLEND)
        self._gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        if in_linear_light:
            self._gl.enable_direct(FRAMEBUFFER_SRGB)
        try:
            yield
        finally:
            self._gl.disable_direct(FRAMEBUFFER_SRGB)
            self._gl.disable(moderngl.BLEND)


def _straightened(pixels: np.ndarray) -> np.ndarray:
    partial = (pixels[..., 3] > 0) & (pixels[..., 3] < 255)
    colour, alpha = np.hsplit(pixels[partial] / 255, [3])
    pixels[partial, :3] = np.round(
        srgb_from_linear(linear_from_srgb(colour) / alpha).clip(0, 1) * 255
    )
    return pixels


@contextmanager
def offscreen_renderer() -> Iterator[Renderer]:
    context = standalone_context()
    try:
        with context.gl:  # leaving makes it not current, which releasing alone does not
            yield Renderer(context)
    finally:
        context.gl.release()
