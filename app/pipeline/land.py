"""How far away the land is in each part of the frame, where that is not the skyline's distance."""

from functools import lru_cache

import cv2
import numpy as np

from app.scene import typed
from app.scene.settings import OcclusionSettings
from app.tracking.miniature import Miniature

# Water and sky both fade out along the horizon. What lies between them is sea too, not near land.
UP_TO_THE_SKY = np.ones((5, 3), np.uint8)
_sectors = lru_cache(maxsize=1)(typed.sectors)


def land_factors(
    seen: Miniature,
    world_from_camera: np.ndarray,
    wanted: OcclusionSettings,
    water: np.ndarray | None,
    horizon_m: float,
) -> np.ndarray | None:
    """Distances over the skyline's. The sea hides nothing that stands in it before its horizon."""
    is_sea = None if water is None else cv2.dilate((water > 0.5).view(np.uint8), UP_TO_THE_SKY) > 0
    if not wanted.skyline_by_bearing and (is_sea is None or not is_sea.any()):
        return None
    factors = np.ones(seen.grey.shape, np.float32)
    if wanted.skyline_by_bearing:
        rays = (world_from_camera @ np.linalg.inv(seen.pixel_from_ray)).astype(np.float32)
        x, y = (np.arange(side, dtype=np.float32) for side in seen.size)
        east, north = (ray[0] * x + (ray[1] * y + ray[2])[:, None] for ray in rays[:2])
        bearing_deg = cv2.phase(north, east, angleInDegrees=True)
        for start, end, distance_m in _sectors(wanted.skyline_by_bearing):
            after, before = bearing_deg >= start, bearing_deg <= end
            factors[after & before if start <= end else after | before] = (
                distance_m / wanted.skyline_distance_m
            )
    if is_sea is not None:
        factors[is_sea] = horizon_m / wanted.skyline_distance_m
    return factors
