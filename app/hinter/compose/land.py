"""How far away the land is in each part of the frame, where that is not the skyline's distance."""

from functools import lru_cache

import cv2
import numpy as np

from hinter.analysis.motion.flow import pixel_grid
from hinter.analysis.nearness import distance_of
from hinter.compose.state import AT_THE_SKYLINE, FrameState
from hinter.core.camera import Camera, Projection
from hinter.core.images import size_of
from hinter.core.layers import SKY, WATER
from hinter.scene import typed
from hinter.windfarm import earth

# Water and sky both fade out along the horizon. What lies between them is sea too, not near land.
UP_TO_THE_SKY = np.ones((5, 3), np.uint8)
_sectors = lru_cache(maxsize=1)(typed.sectors)


def land_factors(state: FrameState) -> np.ndarray | None:
    """Distances over the skyline's. With terrain, 0 leaves it to that.

    From the weakest say to the strongest: bearings, the sea, the foreground, and paint. The
    foreground that Hinter finds by itself counts only at bearings that the user left to it.
    """
    masks, wanted, survey = state.analysis.layers.masks, state.settings.occlusion, state.survey
    painted_m = state.alignment.painted_m
    if SKY not in masks or not (wanted.skyline_by_bearing or survey or painted_m is not None):
        return None
    unsaid = 0 if survey and survey.horizon else 1
    factors = np.full_like(masks[SKY].confidence, unsaid)
    in_a_sector = np.zeros(factors.shape, np.uint8)
    if wanted.skyline_by_bearing:
        bearing_deg = _bearings_deg(state.camera, size_of(factors))
        for start, end, distance_m in _sectors(wanted.skyline_by_bearing):
            after, before = bearing_deg >= start, bearing_deg <= end
            within = after & before if start <= end else after | before
            factors[within] = distance_m / wanted.skyline_distance_m
            in_a_sector[within] = 1
    if survey and WATER in masks:  # the sea hides nothing that stands in it before its horizon
        is_water = cv2.resize(masks[WATER].confidence, size_of(factors)) > 0.5
        is_sea = cv2.dilate(is_water.view(np.uint8), UP_TO_THE_SKY) > 0
        factors[is_sea] = earth.horizon_m(survey.eye_above_sea_m) / wanted.skyline_distance_m
    if survey and (depth := state.analysis.depth) and (limit_m := state.settings.farm.foreground_m):
        unit_m = depth.unit_m * state.depth_scale
        is_near = unit_m * distance_of(depth.background.confidence) < limit_m
        factors[is_near] = limit_m / wanted.skyline_distance_m
    if found := state.alignment.foreground:
        size = size_of(found.distances_m)
        factors = cv2.resize(factors, size, interpolation=cv2.INTER_NEAREST)
        counts = (found.distances_m > 0) & (cv2.resize(in_a_sector, size) == 0)
        np.divide(found.distances_m, wanted.skyline_distance_m, out=factors, where=counts)
    if painted_m is not None:
        factors = cv2.resize(factors, size_of(painted_m))
        np.divide(painted_m, wanted.skyline_distance_m, out=factors, where=painted_m > 0)
        factors[painted_m == AT_THE_SKYLINE] = 1
    return None if unsaid and (factors == 1).all() else factors


def _bearings_deg(camera: Camera, size: tuple[int, int]) -> np.ndarray:
    east, north, _ = cv2.split(cv2.transform(_rays(camera.projection, size), camera.rotation))
    return cv2.phase(north, east, angleInDegrees=True)


def _rays(lens: Projection, size: tuple[int, int]) -> np.ndarray:
    return (
        lens.resized(size)
        .rays(pixel_grid(size).reshape(-1, 2))
        .reshape(*size[::-1], 3)
        .astype(np.float32)
    )
