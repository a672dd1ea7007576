"""The light that objects stand in: the picture's own, and the sun."""

import numpy as np

from hinter.analysis.light import EVEN_SURROUNDINGS, Light
from hinter.compose.packet import Lighting
from hinter.compose.state import FrameState

USUAL_SUN_DEG = (235.0, 30.0)
HIGH_SUN_DEG = (235.0, 55.0)  # a short shadow is less often at odds with the real ones
# Sunlight reddens as the sun sinks, and ends just after it sets: red, green and blue by height.
SUN_HEIGHTS_DEG = (-1.5, 2, 8, 20)
SUN_COLOURS = ((0, 0.8, 1, 1), (0, 0.4, 0.78, 0.96), (0, 0.15, 0.52, 0.88))


def sun_deg(state: FrameState) -> tuple[float, float]:
    """Bearing and height."""
    given, viewpoint = state.settings.light, state.alignment.viewpoint
    usual_deg = HIGH_SUN_DEG if state.scene.standing else USUAL_SUN_DEG
    azimuth_deg, elevation_deg = (viewpoint and viewpoint.sun_deg) or usual_deg
    return (
        azimuth_deg if given.sun_azimuth_deg is None else given.sun_azimuth_deg,
        elevation_deg if given.sun_elevation_deg is None else given.sun_elevation_deg,
    )


def lighting_of(state: FrameState) -> Lighting:
    wanted, found, height_deg = state.settings.light, state.analysis.light, sun_deg(state)[1]
    lights = state.settings.farm.lights
    return Lighting(
        found if wanted.match else Light(surroundings=EVEN_SURROUNDINGS, grain=found.grain),
        state.analysis.layers.sky_colour,
        tuple(float(np.interp(height_deg, SUN_HEIGHTS_DEG, levels)) for levels in SUN_COLOURS),
        wanted.brightness,
        wanted.visibility_km * 1000,
        wanted.shadows,
        aviation_lights=height_deg < 0 if lights is None else lights,
    )
