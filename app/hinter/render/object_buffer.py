"""Draws one object into a buffer of its own, in linear light and no larger than it covers.

The camera's effects follow as passes: motion blur, then softness. The compositing does the rest in
one go, since software GL pays for each pass: lens distortion, a slight softness, the tone curve,
grain, occlusion.

Live on software GL there is no pass at all: the buffer shrinks until every blur is a slight one.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.camera import NEAR_M, Projection
from hinter.render import effects
from hinter.render.context import Context, release_all
from hinter.render.distortion import canvas_box_px, ideal_bounds_px
from hinter.render.effects import BlurPass
from hinter.render.painter import Painter
from hinter.render.program import Program, Uniforms, with_constants
from hinter.render.targets import OffscreenTarget, Target, offscreen_uniforms
from hinter.render.texture import OWN_UNIT

ROOM = 1.08  # for what moves between the poses that the box was found from
ANTIALIASING_PX = 0.5  # the softness that stands in for multisampling
MOST_QUICK_SOFTNESS_PX = 0.7
COLOUR_UNIT, DEPTH_UNIT = OWN_UNIT, OWN_UNIT + 1


class _Extent(NamedTuple):
    """Where an object lies: between two corners of the canvas, and two distances."""

    low_px: np.ndarray
    high_px: np.ndarray
    near_m: float
    far_m: float

    @property
    def corners_px(self) -> np.ndarray:
        (left, top), (right, bottom) = self.low_px, self.high_px
        return np.array([(left, top), (right, top), (left, bottom), (right, bottom)]) - 0.5


class ObjectBuffer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._gl = gl = context.gl
        self._blur = Program(gl, "blur.vert", "blur.frag")
        self._composite = Program(gl, "composite.vert", "composite.frag")
        self._drawn: dict[int, OffscreenTarget] = {}  # by samples
        self._blurred = [OffscreenTarget(gl, "f2", with_depth=False) for _ in range(2)]

    def draw(
        self,
        item: DrawItem,
        painter: Painter,
        packet: RenderPacket,
        paint: Callable[[Uniforms], None],
        on_canvas: Uniforms,
    ) -> None:
        """`paint` draws the item with more uniforms. `on_canvas` are those that would hide it."""
        lens, is_quick = packet.projection.ideal, packet.style.is_quick
        shown = lens if item.is_title else packet.projection
        sigma_px = packet.softness_px if item.is_filmed else 0.0
        sigma_px = sigma_px if sigma_px > effects.LEAST_SOFTNESS_PX else 0.0
        if not (extent := _extent_of(item, painter, lens, ideal_bounds_px(shown), sigma_px)):
            return
        streaks_px = effects.streaks_px(item, lens, extent.corners_px)
        samples = min(packet.style.samples, self._gl.max_samples) if painter.rasterises else 0
        if is_quick and (sigma_px or effects.motion_blur(streaks_px)):
            samples = 0
        if painter.rasterises and not samples:
            sigma_px = max(sigma_px, ANTIALIASING_PX)
        covered_px = extent.high_px - extent.low_px
        shrink = max(sigma_px / MOST_QUICK_SOFTNESS_PX, 1.0) if is_quick else 1.0
        # Along a streak, the buffer may be coarser still.
        by_streak = np.abs(streaks_px.mean(axis=0)) / effects.MOST_SPREAD_STREAK_PX
        shrinks = np.maximum(by_streak, shrink) if is_quick else shrink
        width, height = np.ceil(covered_px / shrinks).astype(int).tolist()
        size, scale = (width, height), np.divide((width, height), covered_px)
        sigma_px /= shrink

        canvas = self._gl.fbo
        if samples not in self._drawn:
            self._drawn[samples] = OffscreenTarget(self._gl, "f2", samples)
        drawn = source = self._drawn[samples]
        drawn.use(size)
        window = (*extent.low_px.tolist(), *covered_px.tolist())
        own_lens = lens.cropped(window).resized(size)
        self._gl.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST)
        paint(
            offscreen_uniforms(Target.OBJECT_BUFFER, own_lens, extent.near_m, extent.far_m)
            | {"canvas_from_target": (*1 / scale / lens.size, *extent.low_px / lens.size)}
        )

        passes, spread_px = _blurs(sigma_px, streaks_px * scale, is_quick)
        if samples and (passes or spread_px.any() or shown.distortion):
            passes.insert(0, effects.RESOLVE)
        self._gl.enable_only(moderngl.NOTHING)
        for index, blur in enumerate(passes):
            source = self._passed(source, blur, self._blurred[index % 2], size)
        if self._context.is_software:  # or the next draw waits, with the interpreter's lock
            self._context.finish()

        source.textures[0].use(COLOUR_UNIT)
        drawn.textures[1].use(DEPTH_UNIT)
        canvas.use()
        is_tested = item.solid_rank is not None
        self._gl.enable_only(moderngl.BLEND | (moderngl.DEPTH_TEST if is_tested else 0))
        self._composite.draw_quad(
            **with_constants(
                on_canvas | {"brightness": 1.0},
                COLOUR_SAMPLES=source.samples,
                DEPTH_SAMPLES=samples,
                SPREADS=bool(spread_px.any()),
                RASTERISED_DEPTH=painter.rasterises,
                TONE_MAPS=painter.tone_maps(item),
            ),
            buffer_colour=COLOUR_UNIT,
            buffer_depth=DEPTH_UNIT,
            used_px=size,
            target_px=canvas_box_px(shown, extent.low_px, extent.high_px),
            buffer_box_px=(*extent.low_px.tolist(), *extent.high_px.tolist()),
            buffer_scale=scale,
            spread_px=spread_px.ravel(),
            range_m=(extent.near_m, extent.far_m),
            own_forward_m=lens.straightened(item.corners_m())[:, 1].mean(),
        )

    def release(self) -> None:
        release_all(self._blur, self._composite, *self._drawn.values(), *self._blurred)

    def _passed(
        self,
        source: OffscreenTarget,
        blur: BlurPass,
        target: OffscreenTarget,
        size: tuple[int, int],
    ) -> OffscreenTarget:
        target.use(size, clear=False)
        source.textures[0].use(COLOUR_UNIT)
        self._blur.draw_quad(
            variant=(("COLOUR_SAMPLES", source.samples),),
            buffer_colour=COLOUR_UNIT,
            used_px=size,
            reach_at_corners_px=blur.reach_px.astype(np.float32).tobytes(),
            taps=blur.taps,
            falloff=blur.falloff,
        )
        return target


def _blurs(
    sigma_px: float, streaks_px: np.ndarray, is_quick: bool
) -> tuple[list[BlurPass], np.ndarray]:
    """Returns the passes, and the taps by which the compositing does the rest."""
    streaking, softening = effects.motion_blur(streaks_px), effects.softness(sigma_px)
    if is_quick and streaking:
        return [], effects.spread_px(sigma_px, streaks_px.mean(axis=0))
    return streaking + softening, effects.spread_px(0.0 if softening else sigma_px, np.zeros(2))


def _extent_of(
    item: DrawItem, painter: Painter, lens: Projection, bounds_px: np.ndarray, sigma_px: float
) -> _Extent | None:
    """With room for its blur. None if it is out of view, which lies between `bounds_px`."""
    corners_m = item.corners_m(ROOM)
    forward_m = lens.straightened(corners_m)[:, 1]
    slack_m = np.ptp(corners_m, axis=0).max() / 2 if lens.spherical else 0  # A face is nearer.
    near_m = max(forward_m.min() * 0.99 - slack_m, NEAR_M)
    far_m = forward_m.max() * 1.01
    if far_m <= near_m:
        return None
    if not painter.rasterises:  # Its depth is its distance along the ray.
        far_m = np.linalg.norm(corners_m, axis=1).max() * 1.01
    pixels = bounds_px
    if near_m > NEAR_M:
        pixels = lens.places(painter.outline_m(item, corners_m, lens)) * lens.size
    spanned = np.array([pixels.min(axis=0), pixels.max(axis=0)])
    streak_px = np.abs(effects.streaks_px(item, lens, spanned.clip(*bounds_px))).max(axis=0)
    margin_px = 1 + math.floor(effects.GAUSSIAN_REACH * sigma_px) + streak_px / 2
    # What lies just outside the canvas is blurred into it.
    limits = bounds_px[0] - np.ceil(margin_px), bounds_px[1] + np.ceil(margin_px)
    low, high = np.floor(
        np.clip([spanned[0] - margin_px, spanned[1] + margin_px + 1], *limits)
    ).astype(int)
    if (high <= bounds_px[0]).any() or (low >= bounds_px[1]).any() or (high <= low).any():
        return None
    # Derivatives come from 2 × 2 pixels, which must not move with the buffer.
    return _Extent(low - low % 2, high, near_m, far_m)
