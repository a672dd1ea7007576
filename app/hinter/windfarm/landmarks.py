"""Finds where the camera looks from landmarks: points in the picture with known places."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.errors import HinterError
from hinter.core.frame import Intrinsics
from hinter.scene.shot import Landmark
from hinter.windfarm import earth
from hinter.windfarm.survey import Survey

MIN_DISTANCE_M = 5.0
MIN_SPREAD = 0.15  # of the frame's width: closer landmarks say little of the lens or the roll


class Aim(NamedTuple):
    heading_deg: float
    pitch_deg: float
    roll_deg: float
    fov_deg: float


def misses_deg(
    aim: Aim, marks: Sequence[Landmark], survey: Survey, size: tuple[int, int]
) -> np.ndarray:
    """For each landmark, its error in bearing and in height. With no height, the latter is 0."""
    lat, lon = np.transpose([mark.place for mark in marks])
    distance_m, bearing_deg = earth.distance_and_bearing(survey.place, lat, lon)
    if distance_m.min() < MIN_DISTANCE_M:
        raise HinterError("A landmark cannot be at the viewpoint itself")
    heights_m = np.array([mark.height_m for mark in marks], float)
    above_eye_m = heights_m - survey.own_ground_m - survey.eye_height_m - earth.drop_m(distance_m)
    pixels = np.array([mark.point for mark in marks]) * size - 0.5
    rays = Projection(Intrinsics(aim.fov_deg).pixel_from_ray(size), size).rays(pixels)
    east, north, up = space.rotation(*aim[:3]) @ rays.T
    across_deg = (np.degrees(np.arctan2(east, north)) - bearing_deg + 180) % 360 - 180
    up_deg = np.degrees(np.arcsin(up.clip(-1, 1)) - np.arctan2(above_eye_m, distance_m))
    return np.column_stack([across_deg, np.nan_to_num(up_deg)])


def spare_checks(marks: Sequence[Landmark], survey: Survey) -> int:
    """How many more things the landmarks say than were fitted. With none, they cannot disagree."""
    free, heights = _told(marks, survey)
    return len(marks) + heights - len(free)


def _told(marks: Sequence[Landmark], survey: Survey) -> tuple[np.ndarray, int]:
    """Which parts of an aim they give, and how many have a height that counts."""
    across = np.array([mark.point[0] for mark in marks])
    high = np.array([m.height_m is not None for m in marks]) & np.isfinite(survey.own_ground_m)
    free = np.flatnonzero(
        [
            True,
            high.any(),
            high.any() and np.ptp(across[high]) > MIN_SPREAD,
            np.ptp(across) > MIN_SPREAD,
        ]
    )
    return free, int(high.sum())


def aligned(aim: Aim, marks: Sequence[Landmark], survey: Survey, size: tuple[int, int]) -> Aim:
    """Changes only what the landmarks can tell, by least squares.

    One gives the heading, and with its height the pitch. Two that are apart give the field of view
    too, and with their heights the roll.
    """
    free = _told(marks, survey)[0]

    def misses(values: np.ndarray) -> np.ndarray:
        return misses_deg(Aim(*values), marks, survey, size).ravel()

    values = np.array(aim, float)
    values[0] -= misses(values)[0]
    for _ in range(12):
        now = misses(values)
        slopes = np.column_stack(
            [(misses(values + 1e-4 * np.eye(4)[i]) - now) / 1e-4 for i in free]
        )
        values[free] -= np.linalg.lstsq(slopes, now)[0].clip(-15, 15)
        values[1:] = values[1:].clip((-89, -45, 1), (89, 45, 169))
    if values[3] in (1, 169):
        raise HinterError("No lens fits these landmarks: check their places, and the viewpoint")
    return Aim(round(values[0] % 360, 3), *values[1:].round(3).tolist())
