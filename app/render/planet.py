"""Draws planets: exact spheres traced in the shader, with generated surfaces."""

from collections.abc import Sequence
from functools import cache
from typing import cast

import moderngl
import numpy as np

from app import space
from app.noise import fractal, ramp, smoothstep
from app.render.placing import Piece
from app.render.program import Quad
from app.render.texture import SRGB8_ALPHA8
from app.scene.planet import Planet, Surface

SIZE = (512, 256)
UNIT = 0
AIR = {
    "ocean": (0.16, 0.36, 0.90),
    "gas": (0.22, 0.16, 0.09),
    "desert": (0.34, 0.16, 0.08),
    "ice": (0.14, 0.34, 0.55),
    "moon": (0.0, 0.0, 0.0),
}


@cache
def _painted(surface: Surface) -> np.ndarray:
    """An equirectangular map: sRGB colour, and gloss as alpha."""
    rng = np.random.default_rng(list(surface.encode()))
    north = np.linspace(1, -1, SIZE[1], dtype=np.float32)[:, None]

    def noise(cells: tuple[int, int], falloff: float = 0.6) -> np.ndarray:
        # Fading into a copy from half a turn away closes the seam.
        plain = fractal(rng, SIZE, cells, 6, falloff)
        angle = np.linspace(0, np.pi, SIZE[0], endpoint=False)
        return plain * np.sin(angle) + np.roll(plain, SIZE[0] // 2, 1) * np.abs(np.cos(angle))

    height, gloss = noise((7, 4)), np.zeros(SIZE[::-1])
    white = smoothstep(0.76, 0.82, np.abs(north) + 0.04 * height)
    if surface == "ocean":
        sea = {-1: (10, 38, 104), 0.3: (22, 84, 150)}
        colour = ramp(
            height, {**sea, 0.38: (58, 116, 52), 1.1: (118, 128, 66), 1.9: (186, 160, 116)}
        )
        white = np.maximum(white, 0.9 * smoothstep(0.45, 1.7, noise((8, 9), 0.7)))
        gloss = (height < 0.34) * (1 - white)
    elif surface == "desert":
        colour = ramp(height, {-1.6: (92, 52, 40), -0.2: (184, 92, 48), 1.6: (226, 158, 100)})
    elif surface == "moon":
        colour = ramp(height + 0.3 * noise((60, 30)), {-1: (104, 104, 110), 0.8: (196, 194, 188)})
        white *= 0
    else:
        belts = fractal(rng, (1, 1024), (1, 15), 4)[:, 0]
        belts = np.interp(north + 0.016 * noise((12, 12)), np.linspace(-1, 1, 1024), belts)
        gas = {-1.6: (146, 88, 56), -0.2: (208, 162, 112), 1.4: (242, 228, 200)}
        ice = {-2.0: (44, 104, 196), 0.4: (96, 170, 226), 2.2: (196, 232, 244)}
        colour, white = ramp(belts, gas if surface == "gas" else ice), white * 0
    colour += (246 - colour) * white[..., None]
    return np.dstack([colour, gloss * 255]).astype(np.uint8)


class Planets(Quad):
    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__(gl, "planet.vert", "planet.frag")
        self._gl = gl
        self._maps: dict[Surface, moderngl.Texture] = {}

    def paint(self, pieces: Sequence[Piece], time_s: float) -> None:
        for piece in pieces:
            planet = cast(Planet, piece.thing)
            radius_m = planet.radius_m * planet.scale
            if piece.distance_m <= radius_m * 1.01:  # the camera is inside it
                continue
            spin = space.rotation(-360 * time_s / planet.day_s)
            self._map(planet.surface).use(UNIT)
            self.draw(
                surface=UNIT,
                centre_m=piece.camera_from_object[:3, 3],
                radius_m=radius_m,
                planet_from_camera=(piece.camera_from_object[:3, :3] @ spin).T / planet.scale,
                air=AIR[planet.surface],
            )

    def _map(self, surface: Surface) -> moderngl.Texture:
        if surface not in self._maps:
            texture = self._gl.texture(SIZE, 4, _painted(surface), internal_format=SRGB8_ALPHA8)
            texture.repeat_y = False
            texture.build_mipmaps()
            self._maps[surface] = texture
        return self._maps[surface]

    def release(self) -> None:
        for texture in self._maps.values():
            texture.release()
        super().release()
