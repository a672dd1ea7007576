"""Draws a soft contact shadow on the marker's plane, under each object that it anchors."""

from collections.abc import Sequence

import moderngl
import numpy as np

from app.render.lens import Lens
from app.render.placing import Piece, as_shown
from app.render.program import Quad, Uniforms
from app.render.shot import Shot
from app.scene.ring import Ring
from app.scene.turbine import Turbine

DARKNESS = 0.7
LEAN = 0.25  # of the height, away from the sun


def casts_shadow(piece: Piece) -> bool:
    return piece.thing.anchor == "marker" and not isinstance(piece.thing, Ring)


class Shadows(Quad):
    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__(gl, "card.vert", "shadow.frag")

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        self.set(**uniforms)
        plane = as_shown(shot.anchors["marker"].camera_from_anchor, shot.mirrored)
        for piece in pieces:
            on_plane = np.linalg.inv(plane) @ piece.camera_from_object
            low, high = piece.box_m
            reach_m = (high - low) / 2
            heights_m = (piece.corners_m() - plane[:3, 3]) @ plane[:3, 2]
            if heights_m.max() <= 0:
                continue
            if isinstance(piece.thing, Turbine):  # only its tower touches
                reach_m = np.array([1, 1, 0]) * reach_m[0] / 6
            gap_m, axes_m = max(heights_m.min(), 0), on_plane[:2, :3] * reach_m
            directions, spans_m, _ = np.linalg.svd(axes_m)
            spans_m = 1.5 * spans_m + 0.2 * spans_m[0] + 0.25 * gap_m
            middle_m = (on_plane @ [*(low + high) / 2, 1])[:2]
            middle_m -= (plane[:3, :3].T @ piece.to_sun)[:2] * LEAN * (gap_m + spans_m[1] / 2)
            flat = np.eye(4)[:, [0, 2, 1, 3]]  # a card's x-z plane, laid down
            flat[:2, [0, 2]], flat[:2, 3] = directions, middle_m
            self.draw(
                camera_from_object=plane @ flat,
                reach_m=spans_m,
                darkness=DARKNESS / (1 + gap_m / spans_m[0]),
            )
