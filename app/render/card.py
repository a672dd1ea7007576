"""Draws pictures, videos and text."""

from collections.abc import Sequence
from typing import cast

import moderngl

from app.props.faces import Face
from app.render.lens import Lens
from app.render.placing import Piece
from app.render.program import Quad, Uniforms
from app.render.resident import Resident
from app.render.shot import Shot
from app.render.texture import OWN_UNIT
from app.scene.card import Flat


class Cards(Quad):
    def __init__(self, gl: moderngl.Context, resident: Resident) -> None:
        super().__init__(gl, "card.vert", "card.frag")
        self._resident = resident

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        self.set(**uniforms)
        for piece in pieces:
            self._resident.texture(cast(Face, piece.prop).texture, "colour_map").use(OWN_UNIT)
            self.draw(
                face=OWN_UNIT,
                camera_from_object=piece.camera_from_object,
                reach_m=piece.box_m[1, ::2],
                exposure=shot.light.exposure if cast(Flat, piece.thing).lit else (1, 1, 1),
            )
