"""Draws pictures, videos and text."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.camera import NEAR_M
from hinter.render.boxes import WHOLE, Boxes
from hinter.render.context import Context
from hinter.render.gpu_cache import GpuCache
from hinter.render.painter import Painter, paints
from hinter.render.program import Uniforms, with_constants
from hinter.render.texture import OWN_UNIT
from hinter.scene.objects.card import Card

MAX_TIE_RANK = 200
FACING = 0.95  # a cosine


@paints(Card)
class CardPainter(Painter):
    shaders = "card.vert", "card.frag"

    def __init__(self, context: Context, gpu_cache: GpuCache) -> None:
        super().__init__(context, gpu_cache)
        self._boxes = Boxes(context.gl)

    def release(self) -> None:
        self._boxes.release()
        super().release()

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        self.program.set(**with_constants(uniforms, IN_BOXES=True))
        for item in items:
            face = item.asset.face(*_seen_as(item, packet))
            self.gpu_cache.texture(face, "colour_map").use(OWN_UNIT)
            # Boxes that are turned would meet with cracks.
            turn = item.camera_from_object[:3, :3]
            is_square_on = np.array_equal(np.sign(turn.round(9)), np.eye(3))
            self._boxes.draw(
                self.program,
                face.inked if face.inked is not None and is_square_on else WHOLE,
                face=OWN_UNIT,
                tie_rank=min(item.solid_rank or 0, MAX_TIE_RANK),
                camera_from_object=item.camera_from_object,
                reach_m=item.box_m[1, ::2],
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
