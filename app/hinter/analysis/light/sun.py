"""Finds the main light from real shadows.

All that rises above the ground is cast onto it from each of many directions. The direction whose
shadows best explain where the ground is dark wins, if it explains enough.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.camera import Camera
from hinter.core.colour import LUMINANCE
from hinter.core.images import size_of

BEARINGS_RAD = np.radians(np.arange(0, 360, 15))
HEIGHTS_RAD = np.radians((10, 18, 28, 40, 55))
CANDIDATES = np.array(
    [
        (np.cos(height) * np.sin(bearing), np.cos(height) * np.cos(bearing), np.sin(height))
        for height in HEIGHTS_RAD
        for bearing in BEARINGS_RAD
    ],
    np.float32,
)
# These are in heights of the eye.
ON_THE_GROUND, ABOVE_THE_GROUND, FARTHEST = 0.06, 0.1, 15.0
MAX_CASTERS = 1500
LEAST_GROUND = 0.12  # of the picture
LEAST_SHADOW = 0.02  # of the ground, and as much must be lit
CONTACT_PX = (1.5, 5.0)  # Any light leaves the ground darker this near to things.
MEMORY = 12  # views
SURE, CHANCE = 0.35, 0.25  # A correlation must pass the first, plus the second for a single view.
KEPT = 0.7  # of that: a sun that was found stays down to this
NEARLY_BEST, NEIGHBOURS_RAD = 0.8, np.radians(35)
MOST_COLOUR, RATIOS, STRONGEST = 0.3, (0.12, 0.95), 8.0
RADIUS_BY_RATIO = (0.3, 0.6), np.radians((2, 25))


class ShadowEvidence(NamedTuple):
    """For each of the `CANDIDATES`."""

    correlations: np.ndarray  # of its shadows with the ground's darkness
    log_ratios: np.ndarray  # of red, green and blue in its shadows to those beside them


class FoundSun(NamedTuple):
    direction: np.ndarray  # in level axes
    strength: np.ndarray  # its irradiance over the sky's on the ground, for each colour
    radius_rad: float


class SunFinder:
    """Gathers evidence over many views, since chance explains a single view's shadows too."""

    def __init__(self) -> None:
        self._views = 0
        self._correlations = np.zeros(len(CANDIDATES))
        self._log_ratios = np.zeros((len(CANDIDATES), 3))
        self._is_sure = False

    def add(self, evidence: ShadowEvidence) -> None:
        self._views = min(self._views + 1, MEMORY)
        self._correlations += (evidence.correlations - self._correlations) / self._views
        self._log_ratios += (evidence.log_ratios - self._log_ratios) / self._views
        needed = SURE + CHANCE / np.sqrt(self._views)
        self._is_sure = self._correlations.max() > needed * (KEPT if self._is_sure else 1)

    @property
    def sun(self) -> FoundSun | None:
        if not self._is_sure:
            return None
        weights = np.maximum(self._correlations - NEARLY_BEST * self._correlations.max(), 0)
        weights *= CANDIDATES @ CANDIDATES[weights.argmax()] > np.cos(NEIGHBOURS_RAD)
        direction = weights @ CANDIDATES
        direction /= np.linalg.norm(direction)
        log_ratio = weights @ self._log_ratios / weights.sum()
        grey = log_ratio @ LUMINANCE
        ratio = np.exp(grey + (log_ratio - grey).clip(-MOST_COLOUR, MOST_COLOUR)).clip(*RATIOS)
        # Faint shadows are those of a broad light, or were found only roughly.
        radius_rad = float(np.interp(np.exp(grey), *RADIUS_BY_RATIO))
        return FoundSun(
            direction, np.minimum((1 / ratio - 1) / direction[2], STRONGEST), radius_rad
        )


def ground_mask(points: np.ndarray) -> np.ndarray:
    """`points` are each pixel's, from the eye, in level axes and in heights of the eye."""
    return (np.abs(points[..., 2] + 1) < ON_THE_GROUND) & _is_near(points)


def things_mask(points: np.ndarray) -> np.ndarray:
    """What rises above the ground, nearby."""
    return (points[..., 2] + 1 > ABOVE_THE_GROUND) & _is_near(points)


def shadow_evidence(
    radiance: np.ndarray, points: np.ndarray, camera: Camera
) -> ShadowEvidence | None:
    """Of a small picture, and its `points`, which are NaN in the sky. None if no ground shows."""
    is_ground = ground_mask(points)
    is_caster = things_mask(points)
    if is_ground.mean() < LEAST_GROUND or not is_caster.any():
        return None
    casters = points[is_caster][:: np.count_nonzero(is_caster) // MAX_CASTERS + 1]
    shadows = _cast(casters, camera, size_of(radiance))[:, is_ground].astype(np.float32)
    logs = np.log(radiance[is_ground] + 1e-3)
    # What the ground's distance and the nearness of things explain is no evidence of a sun.
    rows, columns = np.nonzero(is_ground)
    things = (~is_ground).astype(np.float32)
    contacts = [cv2.GaussianBlur(things, (0, 0), sigma)[is_ground] for sigma in CONTACT_PX]
    trends = np.linalg.qr(np.column_stack([np.ones(len(rows)), rows, columns, *contacts]))[0]
    trends = trends.astype(np.float32)
    shares = shadows.mean(axis=1)
    shadows -= shadows @ trends @ trends.T
    logs -= trends @ (trends.T @ logs)
    darkness = -logs @ LUMINANCE
    energies = np.einsum("ij,ij->i", shadows, shadows) + 1e-3
    correlations = shadows @ darkness / np.sqrt(energies * (darkness @ darkness + 1e-6))
    is_telling = (shares > LEAST_SHADOW) & (shares < 1 - LEAST_SHADOW)
    log_ratios = shadows @ logs / energies[:, None]
    return ShadowEvidence(correlations * is_telling, log_ratios * is_telling[:, None])


def _is_near(points: np.ndarray) -> np.ndarray:
    return np.hypot(points[..., 0], points[..., 1]) < FARTHEST


def _cast(casters: np.ndarray, camera: Camera, size: tuple[int, int]) -> np.ndarray:
    """For each candidate, a picture that is 1 where the casters' shadows fall."""
    width, height = size
    pixel_from_level = (camera.projection.resized(size).pixel_from_ray @ camera.rotation.T).astype(
        np.float32
    )
    slopes = CANDIDATES / CANDIDATES[:, 2:] @ pixel_from_level.T
    x, y, forward = (casters @ pixel_from_level.T).T[:, None] - slopes.T[..., None] * (
        casters[:, 2] + 1
    )
    forward = np.maximum(forward, 1e-3)
    # What falls outside the picture lands in a border, which is cut off.
    columns = (x / forward + 2.5).clip(0, width + 3).astype(int) * (forward > 1e-3)
    rows = (y / forward + 2.5).clip(0, height + 3).astype(int)
    pictures = np.zeros((len(CANDIDATES), height + 4, width + 4), np.uint8)
    pictures[np.arange(len(CANDIDATES))[:, None], rows, columns] = 1
    closed = cv2.morphologyEx(
        pictures.reshape(-1, width + 4), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)
    )
    return closed.reshape(pictures.shape)[:, 2:-2, 2:-2]
