"""Draws rings, half at a time, so that what they circle can be painted between the halves."""

from collections.abc import Sequence
from typing import cast

import moderngl
import numpy as np

from app.render.lens import Lens
from app.render.placing import Piece
from app.render.program import Quad, Uniforms
from app.render.shot import Shot
from app.scene.ring import Ring


class Rings(Quad):
    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__(gl, "ring.vert", "ring.frag")

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        self.set(**uniforms)
        for piece in pieces:
            ring = cast(Ring, piece.thing)
            self.draw(
                camera_from_object=piece.camera_from_object,
                radii=(ring.inner_radius_m, ring.outer_radius_m),
                tint=np.divide(ring.colour, 255),
                far_half=piece.half > 0,
            )
