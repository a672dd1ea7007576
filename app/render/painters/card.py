"""Draws pictures, videos and text."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from app.compose.packet import DrawItem, RenderPacket
from app.core.camera import NEAR_M
from app.render.painter import Painter, paints
from app.render.program import Uniforms
from app.render.texture import OWN_UNIT
from app.scene.objects.card import Card

MAX_TIE_RANK = 200
FACING = 0.95  # a cosine


@paints(Card)
class Cards(Painter):
    shaders = "card.vert", "card.frag"

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        self.program.set(**uniforms)
        for item in items:
            face = item.asset.face(*_seen_as(item, packet))
            self.gpu_cache.texture(face, "colour_map").use(OWN_UNIT)
            self.program.draw_quad(
                face=OWN_UNIT,
                tie_rank=min(item.solid_rank or 0, MAX_TIE_RANK),
                camera_from_object=item.camera_from_object,
                reach_m=item.box_m[1, ::2],
                exposure=packet.lighting.from_picture.exposure
                if cast(Card, item.obj).lit
                else (1, 1, 1),
            )


def _seen_as(item: DrawItem, packet: RenderPacket) -> tuple[float, bool]:
    """The pixels of its `size_m` on the screen, and whether it is turned away from the camera."""
    pose = item.camera_from_object
    scale = float(np.linalg.norm(pose[:3, 0]))
    unit_px = (
        cast(Card, item.obj).size_m
        * scale
        * packet.projection.focal_px
        / max(abs(pose[1, 3]), NEAR_M)
    )
    return unit_px, abs(pose[1, 1]) < FACING * scale
