"""How far away the land is in each part of the frame, where that is not the skyline's distance."""

from functools import lru_cache

import cv2
import numpy as np

from app.compose.state import FrameState
from app.core.camera import Camera
from app.core.images import size_of
from app.scene import typed
from app.windfarm import earth

# Water and sky both fade out along the horizon. What lies between them is sea too, not near land.
UP_TO_THE_SKY = np.ones((5, 3), np.uint8)
_sectors = lru_cache(maxsize=1)(typed.sectors)


def land_factors(state: FrameState) -> np.ndarray | None:
    """Distances over the skyline's. The sea hides nothing that stands in it before its horizon."""
    masks, wanted, survey = state.analysis.layers.masks, state.settings.occlusion, state.survey
    if "sky" not in masks or not (wanted.skyline_by_bearing or survey):
        return None
    factors = np.ones_like(masks["sky"].confidence)
    if wanted.skyline_by_bearing:
        bearing_deg = _bearings_deg(state.camera, size_of(factors))
        for start, end, distance_m in _sectors(wanted.skyline_by_bearing):
            after, before = bearing_deg >= start, bearing_deg <= end
            within = after & before if start <= end else after | before
            factors[within] = distance_m / wanted.skyline_distance_m
    if survey and "water" in masks:
        is_water = cv2.resize(masks["water"].confidence, size_of(factors)) > 0.5
        is_sea = cv2.dilate(is_water.view(np.uint8), UP_TO_THE_SKY) > 0
        factors[is_sea] = earth.horizon_m(survey.eye_above_sea_m) / wanted.skyline_distance_m
    return None if (factors == 1).all() else factors


def _bearings_deg(camera: Camera, size: tuple[int, int]) -> np.ndarray:
    rays = (camera.rotation @ camera.projection.resized(size).ray_from_pixel).astype(np.float32)
    x, y = (np.arange(side, dtype=np.float32) for side in size)
    east, north = (ray[0] * x + (ray[1] * y + ray[2])[:, None] for ray in rays[:2])
    return cv2.phase(north, east, angleInDegrees=True)
