"""Draws a soft contact shadow on the marker's plane, under each object that it anchors."""

from collections.abc import Sequence

import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.render.painter import Painter
from hinter.render.program import Uniforms

DARKNESS = 0.7
LEAN = 0.25  # of the height, away from the sun


class Shadows(Painter):
    shaders = "card.vert", "shadow.frag"

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        self.program.set(**uniforms)
        for item in items:
            plane = item.camera_from_anchor
            on_plane = np.linalg.inv(plane) @ item.camera_from_object
            low, high = item.box_m
            reach_m = item.obj.footprint_m(item.asset)
            heights_m = (item.corners_m() - plane[:3, 3]) @ plane[:3, 2]
            if heights_m.max() <= 0:
                continue
            gap_m, axes_m = max(heights_m.min(), 0), on_plane[:2, :3] * reach_m
            directions, spans_m, _ = np.linalg.svd(axes_m)
            spans_m = 1.5 * spans_m + 0.2 * spans_m[0] + 0.25 * gap_m
            middle_m = (on_plane @ [*(low + high) / 2, 1])[:2]
            middle_m -= (plane[:3, :3].T @ item.to_sun)[:2] * LEAN * (gap_m + spans_m[1] / 2)
            flat = np.eye(4)[:, [0, 2, 1, 3]]  # a card's x-z plane, laid down
            flat[:2, [0, 2]], flat[:2, 3] = directions, middle_m
            self.program.draw_quad(
                camera_from_object=plane @ flat,
                reach_m=spans_m,
                darkness=DARKNESS / (1 + gap_m / spans_m[0]),
            )
