"""Draws shots into its own framebuffer. Only the thread of its context may use it."""

import itertools
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import cv2
import moderngl
import numpy as np

from app.errors import HinterError
from app.frame import resized
from app.render.context import Context, standalone_context
from app.render.layers import Layers, hiding
from app.render.overlay import Overlay
from app.render.placing import Piece, far_to_near
from app.render.planet import Planets
from app.render.program import Quad
from app.render.ring import Rings
from app.render.shot import Mask, Shot
from app.render.texture import Canvas, Slot
from app.render.turbine import Turbines

FRAMEBUFFER_SRGB = 0x8DB9
SLOTS = ("picture", "guide", "sky_colour", "classes")
OVERLAY_UNIT = 15
GHOST_OPACITY = 0.3
TINTS = {True: (1.0, 0.15, 0.55), False: (0.1, 0.95, 0.55)}  # by whether the mask is stale
NEAR_M = 0.01
SURROUND = (0.07, 0.07, 0.08, 1.0)


class Renderer:
    """Holds nothing that it cannot rebuild from a shot."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._gl = gl = context.gl
        self._slots = {name: Slot(gl, unit) for unit, name in enumerate(SLOTS, 1)}
        self._layers, self._overlay = Layers(gl, len(SLOTS) + 1), Overlay(gl, OVERLAY_UNIT)
        self.upload_s = 0.0  # of the last drawing's picture
        self._video = Quad(gl, "screen.vert", "video.frag")
        self._checker = Quad(gl, "screen.vert", "checker.frag")
        self._mask = Quad(gl, "screen.vert", "mask.frag")
        self._classes = Quad(gl, "screen.vert", "classes.frag")
        self._tint = Quad(gl, "screen.vert", "tint.frag")
        self._painters: dict[str, Turbines | Planets | Rings] = {
            "turbine": Turbines(gl),
            "planet": Planets(gl),
            "ring": Rings(gl),
        }
        self._canvas = Canvas(gl, (1, 1))
        self._shrink_to: tuple[int, int] | None = None

    def draw(self, shot: Shot, size: tuple[int, int] | None = None, clear: bool = False) -> None:
        """At `size`, or the frame's. With `clear`, the objects view has no backdrop."""
        size = self._begin(shot, size)
        view, canvas = shot.settings.view, self._canvas.framebuffer
        if view.mode == "objects" and clear:
            canvas.clear()
        elif view.mode == "objects":
            self._checker.draw()
        elif view.mode != "mask":
            self._video.draw(picture=self._slots["picture"].unit, mirrored=shot.mirrored)
        if view.mode == "classes" and shot.labels is not None:
            with self._blending():
                self._slots["classes"].hold(shot.labels)
                self._classes.draw(labels=self._slots["classes"].unit, mirrored=shot.mirrored)
        pieces = [] if view.mode == "classes" else far_to_near(shot)
        split = round(view.divider * size[0]) if view.compare else 0
        for left, right, stale in ((0, split, True), (split, size[0], False)):
            if right > left:
                canvas.scissor = (left, 0, right - left, size[1])
                self._draw_side(shot, pieces, stale)
        canvas.scissor = None  # type: ignore[assignment]
        if view.overlay and shot.instances:
            with self._blending():
                self._overlay.paint(shot.instances, size, shot.mirrored)
        if view.compare:
            canvas.clear(1, 1, 1, 1, viewport=(max(split - 1, 0), 0, 2, size[1]))

    def confidence(self, shot: Shot, layer: str) -> np.ndarray:
        """A layer as the occlusion shader sees it before threshold and softness, in 8-bit grey."""
        self._begin(shot, None)
        masks = {"sky": shot.masks[layer]} if layer in shot.masks else {}
        self._mask.draw(**self._layer_uniforms(shot, masks) | {"mirrored": False}, bare=True)
        return cv2.extractChannel(self.read(), 0)

    def upload(self, shot: Shot) -> None:
        """Only puts the masks on the GPU, as drawing would."""
        self._layer_uniforms(shot, shot.masks)

    def read(self) -> np.ndarray:
        """The last drawing as sRGB, with alpha that is multiplied in, in linear light."""
        width, height = self._canvas.framebuffer.size
        pixels = np.empty((height, width, 4), np.uint8)
        self.context.finish()
        self._canvas.framebuffer.read_into(pixels, components=4)
        return pixels

    def image(self, shot: Shot, with_alpha: bool = False) -> np.ndarray:
        """RGB at the frame's size, or RGBA with straight alpha."""
        self.draw(shot, clear=with_alpha)
        pixels = self.read()
        return _straightened(pixels) if with_alpha else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)

    def show(self, target: int, box: tuple[int, ...] | None) -> None:
        """Copies the last drawing into a box of a toolkit's framebuffer."""
        screen = self._gl.detect_framebuffer(target)
        if not box or screen.size != box[2:] or any(box[:2]):
            screen.clear(color=SURROUND)
        if box:
            self.context.show(self._canvas.framebuffer, target, box)

    def release(self) -> None:
        programs = (
            self._video,
            self._checker,
            self._mask,
            self._tint,
            self._classes,
            *self._painters.values(),
        )
        for owned in (*programs, *self._slots.values(), self._layers, self._overlay, self._canvas):
            owned.release()

    def _begin(self, shot: Shot, size: tuple[int, int] | None) -> tuple[int, int]:
        size = size or shot.frame.size
        if max(size) > (limit := self._gl.info["GL_MAX_TEXTURE_SIZE"]):
            raise HinterError(f"Cannot draw {size[0]}×{size[1]}: OpenGL's limit here is {limit}")
        if size != self._canvas.framebuffer.size:
            # In this order, because making a framebuffer binds the one that was in use again.
            old, self._canvas = self._canvas, Canvas(self._gl, size)
            old.release()
        self._canvas.framebuffer.use()
        self._gl.enable_only(moderngl.NOTHING)
        # Bilinear sampling aliases below half size, and a huge photo need not be uploaded whole.
        shrink_to = size if shot.frame.size[0] > 2 * size[0] else None
        if shrink_to != self._shrink_to:
            self._shrink_to = shrink_to
            self._slots["picture"].release()
            self._slots["guide"].release()
        started_s = time.perf_counter()
        self._slots["picture"].hold(shot.frame.image, self._rgba)
        self.upload_s = time.perf_counter() - started_s
        return size

    def _rgba(self, image: np.ndarray) -> np.ndarray:
        # Drivers convert three-channel uploads far more slowly than OpenCV does.
        image = resized(image, self._shrink_to) if self._shrink_to else image
        return cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)

    def _draw_side(self, shot: Shot, pieces: list[Piece], stale: bool) -> None:
        view, occlusion = shot.settings.view, shot.settings.occlusion
        tinted = view.compare and view.tint
        if not pieces and view.mode != "mask" and not tinted:
            return
        layers = self._layer_uniforms(shot, shot.stale_masks if stale else shot.masks)
        by_scene = hiding(shot, shot.scene.layers)
        if view.mode == "mask":
            self._mask.draw(**layers, hidden_by=by_scene, bare=False)
            return
        self._slots["sky_colour"].hold(shot.sky_colour)
        shared = layers | self._lens_uniforms(shot)
        shared |= {
            "picture": self._slots["picture"].unit,
            "sky_colour": self._slots["sky_colour"].unit,
            "has_sky_colour": shot.sky_colour is not None,
            "unmix": occlusion.unmix and not stale,
            "alone": view.mode == "objects",
            "least_visible": GHOST_OPACITY if view.mode == "ghost" else 0.0,
            "brightness": shot.settings.light.brightness,
            "visibility_m": shot.settings.light.visibility_km * 1000,
        }
        if tinted:
            with self._blending():
                self._tint.draw(**layers, hidden_by=by_scene, tint=TINTS[stale])
        with self._blending(in_linear_light=True):
            for (kind, _, hidden_by), alike in itertools.groupby(pieces, _batch):
                batch = list(alike)
                own = {"to_sun": batch[0].to_sun, "opacity": batch[0].opacity}
                self._painters[kind].set(**shared, **own, hidden_by=hiding(shot, hidden_by))
                self._painters[kind].paint(batch, shot.frame.time_s)

    def _layer_uniforms(self, shot: Shot, masks: Mapping[str, Mask]) -> dict[str, Any]:
        guide = self._slots["picture"]
        if shot.guide is not None and any(m.coefficients is not None for m in masks.values()):
            guide = self._slots["guide"]
            guide.hold(shot.guide, self._rgba)
        return self._layers.bind(shot, masks, self._canvas.framebuffer.size) | {"guide": guide.unit}

    @contextmanager
    def _blending(self, in_linear_light: bool = False) -> Iterator[None]:
        self._gl.enable(moderngl.BLEND)
        self._gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        if in_linear_light:
            self._gl.enable_direct(FRAMEBUFFER_SRGB)
        yield
        self._gl.disable_direct(FRAMEBUFFER_SRGB)
        self._gl.disable(moderngl.BLEND)

    def _lens_uniforms(self, shot: Shot) -> dict[str, Any]:
        lens, (width, height) = shot.frame.intrinsics, shot.frame.size
        x, y = np.multiply(lens.centre, 2) - 1
        focal = 2 * lens.focal_px(width)
        clip_from_camera = np.array(
            [
                [focal / width, -x if shot.mirrored else x, 0, 0],
                [0, y, -focal / height, 0],
                [0, 1, 0, -2 * NEAR_M],
                [0, 1, 0, 0],
            ]
        )
        focal_px = lens.focal_px(self._canvas.framebuffer.size[0])
        return {"clip_from_camera": clip_from_camera, "focal_px": focal_px}


def _batch(piece: Piece) -> tuple[str, str, tuple[str, ...]]:
    return piece.thing.kind, piece.thing.anchor, piece.thing.hidden_by


def _straightened(pixels: np.ndarray) -> np.ndarray:
    partial = (pixels[..., 3] > 0) & (pixels[..., 3] < 255)
    colour, alpha = np.hsplit(pixels[partial] / 255, [3])
    linear = np.where(colour <= 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4) / alpha
    colour = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    pixels[partial, :3] = np.round(colour.clip(0, 1) * 255)
    return pixels


@contextmanager
def offscreen_renderer() -> Iterator[Renderer]:
    context = standalone_context()
    try:
        with context.gl:  # leaving makes it not current, which releasing alone does not
            yield Renderer(context)
    finally:
        context.gl.release()
