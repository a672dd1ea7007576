"""Hands each run of like objects to the painter of their kind, after their shadows."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import moderngl
import numpy as np

from hinter.compose.filming import FIXED_IN_THE_WORLD
from hinter.compose.packet import DrawItem, OutputView, RenderPacket
from hinter.core.camera import Camera, Projection
from hinter.core.discovery import import_all
from hinter.render import effects
from hinter.render.cast_shadows import CastShadows
from hinter.render.context import Context, release_all
from hinter.render.gpu_cache import GpuCache
from hinter.render.object_buffer import ObjectBuffer
from hinter.render.painter import Painter, painter_for
from hinter.render.painters.shadow import Shadows
from hinter.render.program import Uniforms, with_constants
from hinter.render.shadow_maps import ShadowCache
from hinter.render.targets import Target
from hinter.render.texture import SKY_COLOUR_UNIT, Canvas

import_all("hinter.render.painters")

Occluding = Callable[[Collection[str], np.ndarray | None], Uniforms]
NO_FILM: Uniforms = {"levels": (0.0, 1.0), "grain": (0.0, 0.0)}
WIDEST_FILTER_PX = 3.0  # Painters leave room for no more around their shapes.
STREAK_WORTH_A_BUFFER_PX = 3.0
QUICK_STREAK_WORTH_A_BUFFER_PX = 12.0  # On software GL, the buffer doubles what an object costs.


class Painters:
    def __init__(self, context: Context) -> None:
        self.gpu_cache = GpuCache(context)
        self._context = context
        self._painters: dict[type[Painter], Painter] = {}
        self._buffer = ObjectBuffer(context)
        self._shadows = ShadowCache(context)
        self._cast_shadows = CastShadows(context.gl)

    def begin(self, packet: RenderPacket, upload_s: float) -> None:
        """Frees what the packet no longer needs, and allows so long for uploads."""
        self._shadows.keep_only(packet.items)
        self.gpu_cache.begin(upload_s)

    def paint(self, packet: RenderPacket, canvas: Canvas, occlusion: Occluding) -> None:
        """`occlusion` gives the variant and uniforms for an object's layers and support."""
        gl = self._context.gl
        items = [item for item in packet.items if self._painter_of(item).is_ready(item)]
        shaded = [item for item in items if packet.lighting.shadows and self._has_shadow_maps(item)]
        self._shadows.update(shaded, packet, partial(self._for_a_light, packet))
        canvas.framebuffer.use()
        gl.enable_only(moderngl.BLEND)
        if any(item.solid_rank is not None for item in items):
            canvas.clear_depth()

        @lru_cache(maxsize=1)  # An object most often follows its own shadow.
        def on_canvas(item: DrawItem) -> Uniforms:
            hiding = occlusion(item.obj.hidden_by, item.support)
            if (distortion := packet.projection.distortion) and not item.is_title:
                hiding = with_constants(hiding | {"distortion": distortion}, DISTORTED=True)
            return _with_light(hiding | _film(item, packet), item, packet, TARGET=Target.CANVAS)

        casts = packet.lighting.shadows and packet.style.cast_shadows
        for item in items if casts else ():
            if item.obj.casts_shadow and item.obj.anchor == "marker":
                self._painter(Shadows).paint([item], packet, on_canvas(item) | NO_FILM)
        for maps in self._shadows.maps.values() if casts else ():
            if maps.ground and (caster := packet.item_of(maps.item.obj.id)):
                self._cast_shadows.draw(caster, maps, packet, on_canvas(caster))
        if packet.style.mode == "shadows":
            return
        for _, alike in itertools.groupby(items, _batch):
            self._paint_batch(list(alike), packet, on_canvas)
        gl.disable(moderngl.DEPTH_TEST)

    def release(self) -> None:
        parts = self._buffer, self._shadows, self._cast_shadows
        release_all(self.gpu_cache, *parts, *self._painters.values())

    def _paint_batch(
        self,
        batch: Sequence[DrawItem],
        packet: RenderPacket,
        on_canvas: Callable[[DrawItem], Uniforms],
    ) -> None:
        painter, uniforms = self._painter_of(batch[0]), on_canvas(batch[0])
        for is_buffered, run in itertools.groupby(batch, partial(_needs_buffer, painter, packet)):
            if not is_buffered:
                depth_test = 0 if batch[0].solid_rank is None else moderngl.DEPTH_TEST
                self._context.gl.enable_only(moderngl.BLEND | depth_test)
                painter.paint(list(run), packet, uniforms)
                continue
            for item in run:
                paint = partial(self._into_the_buffer, item, packet)
                self._buffer.draw(item, painter, packet, paint, uniforms)

    def _into_the_buffer(self, item: DrawItem, packet: RenderPacket, uniforms: Uniforms) -> None:
        painter = self._painter_of(item)
        uniforms = _with_light(uniforms, item, packet)
        uniforms |= {"mirrored": packet.view.mirrored, "part": packet.part}
        own = self._shadows.bind_own(item) if painter.rasterises else {}
        painter.paint([item], packet, with_constants(uniforms | own, SHADES_ITSELF=bool(own)))

    def _for_a_light(
        self, packet: RenderPacket, item: DrawItem, lens: Projection, uniforms: Uniforms
    ) -> None:
        alone = replace(packet, camera=Camera(lens), view=OutputView((0, 0, *lens.size), lens.size))
        self._painter_of(item).paint([item], alone, with_constants(uniforms, HAS_SKY_COLOUR=False))

    def _has_shadow_maps(self, item: DrawItem) -> bool:
        stands = item.obj.casts_shadow and item.obj.anchor == "ground"
        return stands or self._painter_of(item).rasterises

    def _painter_of(self, item: DrawItem) -> Painter:
        return self._painter(painter_for(item.obj))

    def _painter(self, kind: type[Painter]) -> Painter:
        if kind not in self._painters:
            self._painters[kind] = kind(self._context, self.gpu_cache)
        return self._painters[kind]


def _film(item: DrawItem, packet: RenderPacket) -> Uniforms:
    """For film.glsl, and the softness that a painter gives its own edges at no cost."""
    optics = packet.optics
    if not item.is_filmed:
        return NO_FILM | {"filter_px": 1.0}
    # Where the picture is shown smaller, its grain averages out.
    grain = optics.grain * min(packet.view.scale, 1.0)
    return {
        "levels": (optics.black, optics.white) if item.is_lit else NO_FILM["levels"],
        "grain": (grain, round(packet.time_s * 1000) % 65_536),
        "filter_px": min(math.sqrt(1 + 12 * packet.softness_px**2), WIDEST_FILTER_PX),
    }


def _with_light(
    uniforms: Uniforms, item: DrawItem, packet: RenderPacket, **constants: int
) -> Uniforms:
    lighting = packet.lighting
    in_shade = 1 - lighting.illumination.sun_share * (1 - item.light.sunlit)
    in_shade *= item.light.gain
    light = {
        "brightness": lighting.brightness,
        "visibility_m": lighting.visibility_m,
        "exposure": lighting.exposure * in_shade if item.is_lit else (1.0, 1.0, 1.0),
        "sunlight": lighting.sunlight,
        "to_sun": item.to_sun,
        "sky_colour": SKY_COLOUR_UNIT,
        "opacity": item.opacity,
        "depth_bias": item.depth_bias,
        "tie_rank": 0,
    }
    return with_constants(
        light | uniforms,
        HAS_SKY_COLOUR=lighting.sky_colour is not None,
        IS_FILMED=item.is_filmed,
        **constants,
    )


def _needs_buffer(painter: Painter, packet: RenderPacket, item: DrawItem) -> bool:
    """Meshes do. Other kinds need it for a streak, to be bent by the lens, or to be final."""
    is_bent = packet.projection.distortion != 0
    if painter.rasterises or (item.is_filmed and (packet.style.final or is_bent)):
        return True
    if not (item.is_filmed and item.shutter and item.obj.anchor in FIXED_IN_THE_WORLD):
        return False
    middle_px = packet.projection.pixels(item.camera_from_object[None, :3, 3])
    streak_px = np.linalg.norm(effects.streaks_px(item, packet.projection, middle_px))
    least_px = QUICK_STREAK_WORTH_A_BUFFER_PX if packet.style.is_quick else STREAK_WORTH_A_BUFFER_PX
    return bool(streak_px > least_px)


def _batch(item: DrawItem) -> tuple[object, ...]:
    obj = item.obj
    is_tested = item.solid_rank is not None
    support = obj.id if obj.is_on_a_surface or obj.walk(0.0) else obj.anchor_key
    return painter_for(obj), support, obj.hidden_by, is_tested, item.opacity, item.is_lit
