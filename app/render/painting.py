"""Hands each run of like objects to the painter of their kind."""

import itertools
from collections.abc import Callable, Collection

from app.compose.packet import DrawItem, RenderPacket
from app.core.discovery import import_all
from app.render.context import Context, release_all
from app.render.gpu_cache import GpuCache
from app.render.painter import Painter, painter_for
from app.render.painters.shadow import Shadows, casts_shadow
from app.render.program import Uniforms, with_constants

import_all("app.render.painters")


class Painters:
    def __init__(self, context: Context) -> None:
        self.gpu_cache = GpuCache(context.gl, context.set_wrap)
        self._context = context
        self._painters: dict[type[Painter], Painter] = {}

    def paint(self, packet: RenderPacket, occlusion: Callable[[Collection[str]], Uniforms]) -> None:
        """`occlusion` gives the variant and uniforms for the layers that hide an object."""
        lighting, items = packet.lighting, packet.items
        jobs: list[tuple[type[Painter], DrawItem]] = []
        if lighting.shadows:
            jobs += [(Shadows, item) for item in items if casts_shadow(item)]
        jobs += [(painter_for(item.obj), item) for item in items]
        shared = {
            "clip_from_camera": packet.projection.clip_from_camera,
            "focal_px": packet.projection.focal_px,
            "brightness": lighting.brightness,
            "visibility_m": lighting.visibility_m,
            "exposure": lighting.from_picture.exposure,
            "sunlight": lighting.sunlight,
            "grain": (lighting.from_picture.grain, round(packet.time_s * 1000) % 65_536),
        }
        for (kind, _, hidden_by), alike in itertools.groupby(jobs, _batch):
            batch = [item for _, item in alike]
            own = {"to_sun": batch[0].to_sun, "opacity": batch[0].opacity}
            uniforms = with_constants(
                shared | own | occlusion(hidden_by),
                HAS_GRAIN=lighting.from_picture.grain > 0,
                HAS_SKY_COLOUR=lighting.sky_colour is not None,
            )
            if kind not in self._painters:
                self._painters[kind] = kind(self._context, self.gpu_cache)
            self._painters[kind].paint(batch, packet, uniforms)

    def release(self) -> None:
        release_all(self.gpu_cache, *self._painters.values())


def _batch(job: tuple[type[Painter], DrawItem]) -> tuple[type[Painter], str, tuple[str, ...]]:
    return job[0], job[1].obj.anchor, job[1].obj.hidden_by
