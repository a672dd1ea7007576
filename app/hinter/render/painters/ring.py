"""Draws rings, half at a time, so that what they circle can be painted between the halves."""

from collections.abc import Sequence
from typing import cast

import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core.colour import linear_from_srgb
from hinter.render.painter import Painter, paints
from hinter.render.program import Uniforms
from hinter.scene.objects.ring import Ring

SEGMENTS = 10  # of a half


@paints(Ring)
class RingPainter(Painter):
    shaders = "ring.vert", "ring.frag"

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        self.program.set(**uniforms)
        for item in items:
            ring, pose = cast(Ring, item.obj), item.camera_from_object
            away = pose[:3, 3] @ pose[:3, :2]  # from the camera, in the ring's plane
            away = away / np.linalg.norm(away) if away.any() else np.array([0.0, 1.0])
            sun = abs(pose[:3, 2] @ item.to_sun) / np.linalg.norm(pose[:3, 2])
            self.program.draw(
                moderngl.TRIANGLE_STRIP,
                2 * (SEGMENTS + 1),
                camera_from_object=pose,
                radii=(ring.inner_radius_m, ring.outer_radius_m),
                middle=away * item.half,
                segments=SEGMENTS,
                tint=linear_from_srgb(np.divide(ring.colour, 255)) * (0.7 + 0.4 * sun),
            )
