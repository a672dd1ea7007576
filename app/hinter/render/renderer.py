"""The third stage: draws packets into its own framebuffer, on its context's thread."""

import math
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

import cv2
import moderngl
import numpy as np

from hinter.compose.packet import Occlusion, RenderPacket
from hinter.core.colour import with_straight_alpha
from hinter.core.errors import HinterError
from hinter.core.layers import DEPTH
from hinter.render.background import Backgrounds, foreground_of
from hinter.render.context import Context, release_all, standalone_context
from hinter.render.masks import MaskTextures
from hinter.render.overlay import InstanceOverlay
from hinter.render.painting import Painters
from hinter.render.picture import PictureTextures
from hinter.render.program import Program, Uniforms
from hinter.render.readback import Readback, Receiver
from hinter.render.screen import Screen, ScreenLayout
from hinter.render.texture import OWN_UNIT, PICTURE_UNIT, SKY_COLOUR_UNIT, Canvas, TextureBinding
from hinter.render.tiles import in_tiles
from hinter.render.warm_up import ShaderWarmUp

FRAMEBUFFER_SRGB = 0x8DB9
PASSES = ("checker", "mask", "depth", "classes", "tint")
GHOST_OPACITY = 0.3
RAW_TINT, OWN_TINT = (1.0, 0.15, 0.55), (0.1, 0.95, 0.55)
TILE_PX = 4096
UPLOAD_S = 0.008  # what a live frame can spare for a mesh that has just loaded


class Renderer:
    """Holds nothing that it cannot rebuild from a packet."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._gl = gl = context.gl
        self.upload_s = 0.0  # of the last drawing's picture
        self.tile_px = min(TILE_PX, context.max_texture_px)
        self.readback = Readback(context)
        self._painters = Painters(context)
        self._picture = PictureTextures(context)
        self._masks = MaskTextures(context)
        self._overlay = InstanceOverlay(gl)
        self._sky_colour = TextureBinding(gl, SKY_COLOUR_UNIT)
        self._classes = TextureBinding(gl, OWN_UNIT)
        self._backgrounds = Backgrounds(context)
        self._passes = {name: Program(gl, "screen.vert", f"{name}.frag") for name in PASSES}
        self._warm_up = ShaderWarmUp(context, _draw_apart)
        self._screen, self._canvas = Screen(context), Canvas(gl, (1, 1))

    def draw(self, packet: RenderPacket, clear: bool = False, upload_s: float = math.inf) -> bool:
        """With `clear`, the objects view has no backdrop.

        False if an object was left out, because making it ready takes more than `upload_s`.
        """
        whole = packet
        if upload_s < math.inf:
            whole = packet.styled(is_quick=self.context.is_software and not packet.style.final)
            packet = self._warm_up.ready_part(whole)
        self._begin(packet)
        self._painters.begin(packet, upload_s)
        self._draw_backdrop(packet, clear)
        canvas, (width, height) = self._canvas.framebuffer, packet.view.size
        divider = _divider_px(packet)
        split = min(max(divider, 0), width)
        if split and packet.style.comparison:
            canvas.scissor = (0, 0, split, height)
            self._draw_occluded(packet, packet.style.comparison.raw, RAW_TINT)
        if split < width:
            canvas.scissor = (split, 0, width - split, height)
            self._draw_occluded(packet, packet.occlusion, OWN_TINT)
        canvas.scissor = None  # type: ignore[assignment]
        if packet.style.instances:
            with self._blending():
                self._overlay.paint(packet)
        if divider == split:
            canvas.clear(1, 1, 1, 1, viewport=(max(split - 1, 0), 0, 1 + bool(split), height))
        return packet is whole and not self._painters.gpu_cache.unfinished

    def confidence(self, packet: RenderPacket, layer: str) -> np.ndarray:
        """A layer as the occlusion shader sees it before threshold and softness, in 8-bit grey."""

        def of_tile(tile: RenderPacket) -> np.ndarray:
            self._begin(tile)
            bound = self._masks.bind_alone(tile.occlusion, layer)
            self._passes["mask"].draw_quad(
                **self._placing(tile, tile.occlusion), **bound, bare=True
            )
            return cv2.extractChannel(self.read(), 0)

        unmirrored = replace(packet, view=packet.view._replace(mirrored=False))
        return in_tiles(unmirrored, self.tile_px, of_tile)

    def image(self, packet: RenderPacket, with_alpha: bool = False) -> np.ndarray:
        """RGB, however large, or RGBA with straight alpha."""

        def of_tile(tile: RenderPacket) -> np.ndarray:
            self.draw(tile, clear=with_alpha)
            pixels = self.read()
            return (
                with_straight_alpha(pixels)
                if with_alpha
                else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
            )

        return in_tiles(packet, self.tile_px, of_tile)

    def shadows(self, packet: RenderPacket) -> np.ndarray:
        """sRGB: the share of its light that each pixel keeps beside the objects."""
        bare = packet.styled(mode="shadows", tinted=False, comparison=None, instances=())
        return self.image(bare)

    def upload(self, occlusion: Occlusion) -> None:
        """Only puts the masks on the GPU, as drawing would."""
        for name in occlusion.layers:
            self._masks.bind_alone(occlusion, name)

    def read(self) -> np.ndarray:
        """The last drawing as sRGB, with alpha that is multiplied in, in linear light."""
        return self.context.read(self._canvas.framebuffer, (0, 0, *self._canvas.framebuffer.size))

    def read_later(self, box: tuple[int, int, int, int], receiver: Receiver) -> None:
        """The last drawing's left, top, width and height, without waiting for a GPU."""
        self.readback.start(self._canvas.framebuffer, box, receiver)

    def show(self, target: int, layout: ScreenLayout) -> None:
        """Copies the last drawing into a toolkit's framebuffer."""
        self._screen.show(self._canvas.framebuffer, target, layout)

    def shown(self, layout: ScreenLayout) -> np.ndarray:
        """What `show` puts on the screen, as RGBA."""
        return self._screen.pixels(self._canvas.framebuffer, layout)

    def release(self) -> None:
        parts = (self.readback, self._painters, self._picture, self._masks, self._overlay)
        bindings = (self._sky_colour, self._classes, self._backgrounds)
        release_all(
            self._warm_up, *parts, *bindings, *self._passes.values(), self._screen, self._canvas
        )

    def _begin(self, packet: RenderPacket) -> None:
        size, limit = packet.view.size, self.context.max_texture_px
        if max(size) > limit:
            raise HinterError(f"Cannot draw {size[0]}×{size[1]}: OpenGL's limit here is {limit}")
        if size != self._canvas.framebuffer.size:
            # In this order, because making a framebuffer binds the one that was in use again.
            old = self._canvas
            self._canvas = Canvas(self._gl, size)
            old.release()
        self._canvas.framebuffer.use()
        self._gl.enable_only(moderngl.NOTHING)
        started_s = time.perf_counter()
        self._picture.hold(packet.image, packet.view)
        self.upload_s = time.perf_counter() - started_s

    def _draw_backdrop(self, packet: RenderPacket, clear: bool) -> None:
        style = packet.style
        if style.mode == "objects" and clear:
            self._canvas.framebuffer.clear()
        elif style.mode == "shadows":
            self._canvas.framebuffer.clear(1, 1, 1, 1)
        elif style.mode == "objects":
            self._passes["checker"].draw_quad()
        elif packet.background and style.mode in ("composite", "ghost"):
            self._picture.draw(self._canvas, self._backgrounds.prepare(packet, packet.background))
            unpainted = replace(packet.occlusion, paint=None)
            kept = self._masks.bind(unpainted, foreground_of(unpainted))
            with self._blending():
                self._backgrounds.draw(packet.background, kept | self._placing(packet, unpainted))
        elif style.mode not in ("mask", "depth"):
            self._picture.draw(self._canvas)
        if style.mode == "classes" and style.labels is not None:
            self._classes.hold(style.labels)
            with self._blending():
                self._passes["classes"].draw_quad(
                    labels=OWN_UNIT, mirrored=packet.view.mirrored, part=packet.part
                )

    def _draw_occluded(
        self, packet: RenderPacket, occlusion: Occlusion, tint: tuple[float, ...]
    ) -> None:
        style = packet.style

        def hidden_by(names: Collection[str], support: np.ndarray | None = None) -> Uniforms:
            bound = self._masks.bind(occlusion, names if occlusion.enabled else (), support)
            return bound | self._placing(packet, occlusion)

        if style.mode == "mask":
            self._passes["mask"].draw_quad(**hidden_by(style.shown_layers), bare=False)
            return
        if style.mode == "depth":
            bound = self._masks.bind(occlusion, [DEPTH])
            self._passes["depth"].draw_quad(**bound, **self._placing(packet, occlusion))
            return
        if style.tinted:
            with self._blending():
                self._passes["tint"].draw_quad(**hidden_by(style.shown_layers), tint=tint)
        if not packet.items or style.mode == "classes":
            return
        self._sky_colour.hold(packet.lighting.sky_colour)
        shared = {
            "picture": PICTURE_UNIT,
            "unmix": occlusion.unmix,
            "alone": style.mode == "objects",
            "least_visible": GHOST_OPACITY if style.mode == "ghost" else 0.0,
        }
        with self._blending(in_linear_light=True):
            self._painters.paint(packet, self._canvas, lambda *hiding: shared | hidden_by(*hiding))

    def _placing(self, packet: RenderPacket, occlusion: Occlusion) -> Uniforms:
        """The uniforms that tie the canvas to the masks."""
        refined = any(one.mask.coefficients is not None for one in occlusion.layers.values())
        guide = occlusion.guide if refined else None
        if occlusion.foreground is not None:  # It differs only in mixed pixels, so it guides too.
            guide = occlusion.foreground
        return {
            "guide": self._picture.guide_unit(guide),
            "canvas_px": packet.view.size,
            "mirrored": packet.view.mirrored,
            "part": packet.part,
            "clip_from_camera": packet.projection.clip_from_camera,
            "focal_px": packet.projection.focal_px,
            "spherical": packet.projection.spherical,
            "world_from_camera": packet.camera.rotation * (-1 if packet.view.mirrored else 1, 1, 1),
        }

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


def _divider_px(packet: RenderPacket) -> int:
    """From the canvas's left edge, which may be only a tile's. -1 if nothing is compared."""
    if not packet.style.comparison:
        return -1
    left, _, right, _ = packet.part
    start = 1 - right if packet.view.mirrored else left
    whole_px = round(packet.view.size[0] / (right - left))
    return round(packet.style.comparison.divider * whole_px) - round(start * whole_px)


def _draw_apart(packet: RenderPacket) -> None:
    with offscreen_renderer() as renderer:
        renderer.draw(packet)
        renderer.draw(packet.styled(samples=0))  # as a blurred mesh is drawn
        renderer.context.finish()
        renderer.release()


@contextmanager
def offscreen_renderer() -> Iterator[Renderer]:
    context = standalone_context()
    try:
        with context.gl:  # leaving makes it not current, which releasing alone does not
            yield Renderer(context)
    finally:
        context.gl.release()
