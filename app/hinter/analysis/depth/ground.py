"""Finds the ground in a depth map: which way is up, and how far below it lies.

On a plane, one over the distance is a linear function of the ray. So planes are fitted in that,
where a network's error is about the same near and far.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.nearness import distance_of
from hinter.core.camera import Projection

GRID = (32, 20)  # of the samples
TRIALS = 96
TOLERANCE = 0.05  # of a sample's distance
BELOW_PENALTY = 2.0  # nothing lies under the ground, whereas the floor lies under a table
MIN_SHARE = 0.08  # of the frame
# The camera may look far down, but seldom far up or aslant.
PITCHES_DEG, MAX_ROLL_DEG = (-65.0, 25.0), 20.0


class Plane(NamedTuple):
    normal: np.ndarray  # a unit vector in the camera's axes, toward the camera's side
    distance: float  # from the camera


@dataclass(frozen=True, eq=False)
class Ground:
    """Distances are in metres, before `occlusion.depth_scale`."""

    up: np.ndarray  # in the camera's axes
    eye_height_m: float


def fit_ground(nearness: np.ndarray, usable: np.ndarray, lens: Projection) -> Plane | None:
    """The lowest large plane that is about level, in the map's own unit. `usable` is 0 or 1."""
    places = (np.dstack(np.meshgrid(*map(np.arange, GRID))).reshape(-1, 2) + 0.5) / GRID
    kept = cv2.resize(usable, GRID, interpolation=cv2.INTER_NEAREST_EXACT).ravel() > 0
    least = MIN_SHARE * len(places)
    if kept.sum() < least:
        return None
    rays, inverse = _samples(nearness, lens, places[kept] * lens.size - 0.5)
    # Low pixels are likelier to be ground. The seed is fixed, so that a frame has one answer.
    odds = places[kept, 1] ** 4
    triples = np.random.default_rng(0).choice(len(rays), (TRIALS, 3), p=odds / odds.sum())
    triples = triples[np.abs(np.linalg.det(rays[triples])) > 1e-4]
    slopes = np.linalg.solve(rays[triples], inverse[triples][..., None])[..., 0]
    slopes = slopes[_is_level(slopes)]
    if not len(slopes):
        return None
    errors = slopes @ rays.T / inverse - 1  # above 0, a sample lies beyond the plane
    on, below = np.abs(errors) < TOLERANCE, errors > 3 * TOLERANCE
    best = on[(on.sum(axis=1) - BELOW_PENALTY * below.sum(axis=1)).argmax()]
    if best.sum() < least:
        return None
    slope = np.linalg.lstsq(rays[best] / inverse[best, None], np.ones(best.sum()))[0]
    return _plane(slope) if _is_level(slope[None])[0] else None


def _samples(
    nearness: np.ndarray, lens: Projection, pixels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Unit rays, and one over the distance along each."""
    inside = np.clip(pixels.round(), 0, np.subtract(lens.size, 1)).astype(int)
    distances = distance_of(nearness[inside[:, 1], inside[:, 0]].astype(float))
    return lens.rays(inside), 1 / np.maximum(distances, 1e-3)


def _plane(slope: np.ndarray) -> Plane:
    steepness = max(float(np.linalg.norm(slope)), 1e-9)
    return Plane(-slope / steepness, 1 / steepness)


def _is_level(slopes: np.ndarray) -> np.ndarray:
    right, forward, up = -slopes.T
    pitch_deg = np.degrees(np.arctan2(forward, np.hypot(right, up)))
    upright = np.abs(right) < up * math.tan(math.radians(MAX_ROLL_DEG))
    return upright & (pitch_deg > PITCHES_DEG[0]) & (pitch_deg < PITCHES_DEG[1])
