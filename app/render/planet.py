"""Draws planets: exact spheres traced in the shader, with generated surfaces."""

from collections.abc import Sequence
from typing import cast

import moderngl

from app import space
from app.props.surfaces import surface_map
from app.render.lens import Lens
from app.render.placing import Piece
from app.render.program import Program, Uniforms
from app.render.resident import Resident
from app.render.shot import Shot
from app.render.texture import OWN_UNIT
from app.scene.planet import Planet

AIR = {
    "ocean": (0.16, 0.36, 0.90),
    "gas": (0.22, 0.16, 0.09),
    "desert": (0.34, 0.16, 0.08),
    "ice": (0.14, 0.34, 0.55),
    "moon": (0.0, 0.0, 0.0),
}


class Planets(Program):
    def __init__(self, gl: moderngl.Context, resident: Resident) -> None:
        super().__init__(gl, "planet.vert", "planet.frag")
        self._resident = resident

    def paint(self, pieces: Sequence[Piece], shot: Shot, lens: Lens, uniforms: Uniforms) -> None:
        for piece in pieces:
            planet = cast(Planet, piece.thing)
            radius_m = planet.radius_m * planet.scale
            if piece.distance_m <= radius_m * 1.01:  # the camera is inside it
                continue
            spin = space.rotation(-360 * shot.frame.time_s / planet.day_s)
            self._resident.texture(surface_map(planet.surface), "colour_map").use(OWN_UNIT)
            variant = (*uniforms["variant"], ("IN_THE_SKY", int(planet.in_the_sky)))
            self.set(**uniforms | {"variant": variant})
            self.set(
                surface=OWN_UNIT,
                centre_m=piece.camera_from_object[:3, 3],
                radius_m=radius_m,
                planet_from_camera=(piece.camera_from_object[:3, :3] @ spin).T / planet.scale,
                air=AIR[planet.surface],
            )
            self.array().render(moderngl.TRIANGLE_FAN, vertices=8)
