"""Draws pictures, videos and text."""

from collections.abc import Sequence
from typing import cast

from app.compose.packet import DrawItem, RenderPacket
from app.loaders.cards import CardImage
from app.render.painter import Painter, paints
from app.render.program import Uniforms
from app.render.texture import OWN_UNIT
from app.scene.objects.card import Card

MAX_TIE_RANK = 200


@paints(Card)
class Cards(Painter):
    shaders = "card.vert", "card.frag"

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        self.program.set(**uniforms)
        for item in items:
            self.gpu_cache.texture(cast(CardImage, item.asset).texture, "colour_map").use(OWN_UNIT)
            self.program.draw_quad(
                face=OWN_UNIT,
                tie_rank=min(item.solid_rank or 0, MAX_TIE_RANK),
                camera_from_object=item.camera_from_object,
                reach_m=item.box_m[1, ::2],
                exposure=packet.lighting.from_picture.exposure
                if cast(Card, item.obj).lit
                else (1, 1, 1),
            )
