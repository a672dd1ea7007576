"""Sets the sun by a real shadow: from the top of a thing, and the tip of its shadow."""

from typing import NamedTuple

import numpy as np

from hinter.analysis.light.sun import sun_strength
from hinter.compose.lighting import camera_from_level
from hinter.compose.state import FrameState
from hinter.core.colour import LUMINANCE, linear_from_srgb
from hinter.core.errors import HinterError
from hinter.core.images import values_at
from hinter.editing.standing import Place, points_at_m

LOWEST_DEG = 2.0
# A top lies on the thing's outline, so depth is read in a small patch that hangs from it.
BELOW_THE_TOP = np.array([(x, y) for x in (-0.008, 0, 0.008) for y in (0, 0.015, 0.03)])
NEAR_PERCENTILE = 25
# The shares of the way from foot to tip at which the shadow is read, and then the lit ground.
IN_THE_SHADOW, BEYOND_THE_TIP = np.linspace(0.5, 0.92, 24), np.linspace(1.1, 1.4, 24)
DARKEST_SHARE = 0.4  # The rest may have missed a thin shadow.
FAINTEST = 0.85  # shade over sunlight: a paler shadow tells nothing of the sun's strength


class Gnomon(NamedTuple):
    """A thing and its shadow, as a sundial has them. In metres, in the camera's axes."""

    top_m: np.ndarray
    foot_m: np.ndarray
    tip_m: np.ndarray


def gnomon_of(state: FrameState, top: Place, tip: Place, foot: Place | None = None) -> Gnomon:
    """The shadow lies on a level plane. With no `foot`, depth says how far away the thing is."""
    up = camera_from_level(state)[:, 2]
    (tip_m,) = points_at_m(state, [tip])
    if not tip_m @ up < 0:
        raise HinterError("End the drag on the ground, at the tip of the shadow")
    to_top, to_foot = state.frame.projection.rays_at(np.array([top, foot or top]))
    if foot:
        if to_foot @ up >= 0:
            raise HinterError("The thing's foot must be on the ground")
        around_m = to_foot[None] * (tip_m @ up) / (to_foot @ up)
    else:
        around_m = points_at_m(state, (top + BELOW_THE_TOP).clip(0, 1).tolist())
    ranges_m = np.linalg.norm(np.cross(around_m, up), axis=1)
    if np.isnan(ranges_m).all():
        raise HinterError("Start the drag on a thing's top, not in the sky")
    range_m = np.nanpercentile(ranges_m, NEAR_PERCENTILE)
    top_m = to_top * range_m / max(np.linalg.norm(np.cross(to_top, up)), 1e-6)
    return Gnomon(top_m=top_m, foot_m=top_m - up * ((top_m - tip_m) @ up), tip_m=tip_m)


def sun_settings(state: FrameState, gnomon: Gnomon) -> dict[str, float | None]:
    """Returns the sun's direction, and its strength and colour if the shadow shows them."""
    x, y, z = (gnomon.top_m - gnomon.tip_m) @ camera_from_level(state)
    height_deg = max(float(np.degrees(np.arctan2(z, np.hypot(x, y)))), LOWEST_DEG)
    bearing_deg = float(np.degrees(np.arctan2(x, y))) + state.alignment.heading_deg
    strength = warmth = None
    log_ratio = _shade_over_sunlight(state, gnomon)
    if log_ratio @ LUMINANCE < np.log(FAINTEST):
        colours = sun_strength(log_ratio, np.sin(np.radians(height_deg)))
        strength = round(float(colours @ LUMINANCE), 2)
        warmth = round(float(np.clip(np.log(colours[0] / colours[2]), -1, 2)), 2)
    return {
        "light.sun_azimuth_deg": round(bearing_deg % 360, 1),
        "light.sun_elevation_deg": round(height_deg, 1),
        "light.sun_strength": strength,
        "light.sun_warmth": warmth,
    }


def _shade_over_sunlight(state: FrameState, gnomon: Gnomon) -> np.ndarray:
    """Returns the logarithm of that ratio, for red, green and blue."""

    def logs_at(shares: np.ndarray) -> np.ndarray:
        points_m = gnomon.foot_m + shares[:, None] * (gnomon.tip_m - gnomon.foot_m)
        places = state.frame.projection.places(points_m).clip(0, 1)
        return np.log(linear_from_srgb(values_at(state.frame.image, places) / 255) + 0.003)

    shade = logs_at(IN_THE_SHADOW)
    darkest = shade[np.argsort(shade @ LUMINANCE)[: round(DARKEST_SHARE * len(shade))]]
    return np.asarray(np.median(darkest, axis=0) - np.median(logs_at(BEYOND_THE_TIP), axis=0))
