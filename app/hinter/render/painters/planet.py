"""Draws planets: exact spheres traced in the shader, with generated surfaces."""

from collections.abc import Sequence
from typing import cast

import moderngl
import numpy as np

from hinter.compose.packet import DrawItem, RenderPacket
from hinter.core import space
from hinter.render.painter import Painter, paints
from hinter.render.program import Uniforms, with_constants
from hinter.render.texture import OWN_UNIT
from hinter.scene.objects.planet import Planet

CORNERS = 8
AIR = {
    "ocean": (0.16, 0.36, 0.90),
    "gas": (0.22, 0.16, 0.09),
    "desert": (0.34, 0.16, 0.08),
    "ice": (0.14, 0.34, 0.55),
    "moon": (0.0, 0.0, 0.0),
}


@paints(Planet)
class PlanetPainter(Painter):
    shaders = "planet.vert", "planet.frag"

    def paint(self, items: Sequence[DrawItem], packet: RenderPacket, uniforms: Uniforms) -> None:
        for item in items:
            planet = cast(Planet, item.obj)
            scale = float(np.linalg.norm(item.camera_from_object[:3, 0]))
            radius_m = planet.radius_m * scale
            if item.distance_m <= radius_m * 1.01:  # the camera is inside it
                continue
            spin = space.rotation(-360 * packet.time_s / planet.day_s)
            self.gpu_cache.texture(item.asset, "colour_map").use(OWN_UNIT)
            self.program.draw(
                moderngl.TRIANGLE_FAN,
                CORNERS,
                **with_constants(uniforms, IN_THE_SKY=planet.in_the_sky),
                surface=OWN_UNIT,
                centre_m=item.camera_from_object[:3, 3],
                radius_m=radius_m,
                planet_from_camera=(item.camera_from_object[:3, :3] @ spin).T / scale,
                air=AIR[planet.surface],
            )
