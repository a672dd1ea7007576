"""Hands each run of like objects to the painter of their kind."""

import itertools
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np

from hinter.compose.packet import DrawItem, OutputView, RenderPacket
from hinter.core.camera import Camera, Projection
from hinter.core.discovery import import_all
from hinter.render.context import Context, release_all
from hinter.render.gpu_cache import GpuCache
from hinter.render.painter import Painter, painter_for
from hinter.render.painters.cast_shadow import SIDE_PX, CastShadows
from hinter.render.painters.shadow import Shadows
from hinter.render.program import Uniforms, with_constants
from hinter.render.texture import Canvas

import_all("hinter.render.painters")

SHADOWS: dict[str, type[Painter]] = {"marker": Shadows, "ground": CastShadows}  # by anchor
Occluding = Callable[[Collection[str], np.ndarray | None], Uniforms]
Job = tuple[type[Painter], DrawItem]
P = TypeVar("P", bound=Painter)


class Painters:
    def __init__(self, context: Context) -> None:
        self.gpu_cache = GpuCache(context)
        self._context = context
        self._painters: dict[type[Painter], Painter] = {}
        self._small: Canvas | None = None

    def paint(self, packet: RenderPacket, canvas: Canvas, occlusion: Occluding) -> None:
        """`occlusion` gives the variant and uniforms for an object's layers and support."""
        casting = [
            item
            for item in packet.items
            if packet.lighting.shadows and item.obj.casts_shadow and item.obj.anchor in SHADOWS
        ]
        if standing := [item for item in casting if item.obj.anchor == "ground"]:
            self._painter(CastShadows).prepare(
                standing,
                lambda item, lens: self._silhouette(item, lens, packet, occlusion((), None)),
            )
            canvas.framebuffer.use()
        if any(item.solid_rank is not None for item in packet.items):
            canvas.clear_depth()
        shadows: list[Job] = [(SHADOWS[item.obj.anchor], item) for item in casting]
        self._run(shadows, packet, occlusion, are_shadows=True)
        self._run([(painter_for(item.obj), item) for item in packet.items], packet, occlusion)

    def release(self) -> None:
        release_all(self.gpu_cache, self._small, *self._painters.values())

    def _run(
        self,
        jobs: Sequence[Job],
        packet: RenderPacket,
        occlusion: Occluding,
        are_shadows: bool = False,
    ) -> None:
        lighting, gl = packet.lighting, self._context.gl
        shared = {
            "brightness": lighting.brightness,
            "visibility_m": lighting.visibility_m,
            "tie_rank": 0,
            "exposure": lighting.from_picture.exposure,
            "sunlight": lighting.sunlight,
            "grain": (lighting.from_picture.grain, round(packet.time_s * 1000) % 65_536),
        }
        for (kind, *_), alike in itertools.groupby(jobs, _batch):
            batch = [item for _, item in alike]
            first = batch[0]
            own = {"to_sun": first.to_sun, "opacity": first.opacity}
            uniforms = with_constants(
                shared | own | occlusion(first.obj.hidden_by, first.support),
                HAS_GRAIN=lighting.from_picture.grain > 0,
                HAS_SKY_COLOUR=lighting.sky_colour is not None,
            )
            if tests_depth := first.solid_rank is not None and not are_shadows:
                gl.enable(gl.DEPTH_TEST)
            self._painter(kind).paint(batch, packet, uniforms)
            if tests_depth:
                gl.disable(gl.DEPTH_TEST)

    def _painter(self, kind: type[P]) -> P:
        if kind not in self._painters:
            self._painters[kind] = kind(self._context, self.gpu_cache)
        return cast(P, self._painters[kind])

    def _silhouette(
        self, item: DrawItem, lens: Projection, packet: RenderPacket, unhidden: Uniforms
    ) -> np.ndarray | None:
        """How much of each pixel the item covers. None while it is not yet on the GPU."""
        self._small = self._small or Canvas(self._context.gl, (SIDE_PX, SIDE_PX))
        self._small.framebuffer.use()
        self._small.framebuffer.clear()
        area = (0, 0, *lens.size)
        alone = replace(packet, camera=Camera(lens), view=OutputView(area, lens.size))
        uniforms = unhidden | {
            "canvas_px": lens.size,
            "clip_from_camera": lens.clip_from_camera,
            "focal_px": lens.focal_px,
            "spherical": False,
            "alone": True,
        }
        loose = replace(item, camera_from_anchor=np.eye(4))
        self._run([(painter_for(item.obj), loose)], alone, lambda *_: uniforms)
        if self.gpu_cache.unfinished:
            return None
        return self._context.read(self._small.framebuffer, area)[..., 3] / np.float32(255)


def _batch(job: Job) -> tuple[type[Painter], object, tuple[str, ...], bool, float]:
    kind, item = job
    return kind, item.obj.anchor_key, item.obj.hidden_by, item.solid_rank is None, item.opacity
