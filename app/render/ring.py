"""Draws rings, half at a time, so that what they circle can be painted between the halves."""

from collections.abc import Sequence
from typing import cast

import moderngl
import numpy as np

from app.colour import linear_from_srgb
from app.render.lens import Lens
from app.render.placing import Piece
from app.render.program import Program, Uniforms
from app.render.shot import Shot
from app.scene.ring import Ring

SEGMENTS = 10  # of a half


class Rings(Program):
    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__(gl, "ring.vert", "ring.frag")

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        self.set(**uniforms)
        for piece in pieces:
            ring, pose = cast(Ring, piece.thing), piece.camera_from_object
            away = pose[:3, 3] @ pose[:3, :2]  # from the camera, in the ring's plane
            away = away / np.linalg.norm(away) if away.any() else np.array([0.0, 1.0])
            sun = abs(pose[:3, 2] @ piece.to_sun) / np.linalg.norm(pose[:3, 2])
            self.set(
                camera_from_object=pose,
                radii=(ring.inner_radius_m, ring.outer_radius_m),
                middle=away * piece.half,
                segments=SEGMENTS,
                tint=linear_from_srgb(np.divide(ring.colour, 255)) * (0.7 + 0.4 * sun),
            )
            self.array().render(moderngl.TRIANGLE_STRIP, vertices=2 * (SEGMENTS + 1))
