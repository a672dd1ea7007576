"""Fits a rotation to pairs of rays, of which many may be on things that move."""

from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.features.lucas_kanade import median
from hinter.core import space

MIN_INLIERS = 8
INLIER_PX = 1.5
HYPOTHESES = 24
CONSENSUS_PX = 0.35  # a corner so far off a hypothesis gives it half a vote
REWEIGHTINGS = 3
MIN_NOISE_PX = 0.08
_DRAWS = np.random.default_rng(0).random((2, HYPOTHESES))  # fixed, so that a frame has one answer
_LEVI_CIVITA = np.cross(np.eye(3)[:, None], np.eye(3))  # np.cross itself is slow on small arrays


class RotationFit(NamedTuple):
    rotation: np.ndarray  # world-from-camera
    inlier_share: float  # of the corners that were tried
    median_error_px: float  # it grows as the camera travels


def fit_rotation(
    world_rays: np.ndarray, camera_rays: np.ndarray, focal_px: float, tried: int
) -> RotationFit | None:
    """Two-point RANSAC, so that no passer-by drags the fit, and then reweighted least squares."""
    if len(world_rays) < MIN_INLIERS:
        return None

    # A ray's cosine with its partner is linear in the rotation, so one product scores them all.
    products = (world_rays[:, :, None] * camera_rays[:, None]).reshape(-1, 9).T

    def errors_px_of(rotations: np.ndarray) -> np.ndarray:
        cosines = rotations.reshape(*rotations.shape[:-2], 9) @ products
        return focal_px * np.sqrt(np.abs(2 - 2 * cosines))

    hypotheses_px = errors_px_of(_hypotheses(world_rays, camera_rays))
    errors_px = hypotheses_px[_cauchy(hypotheses_px, CONSENSUS_PX).sum(axis=1).argmax()]
    for _ in range(REWEIGHTINGS):
        inliers_px = errors_px[errors_px < INLIER_PX]
        noise_px = max(2 * median(inliers_px), MIN_NOISE_PX) if len(inliers_px) else INLIER_PX
        rotation = space.aligning(world_rays, camera_rays, _cauchy(errors_px, noise_px) ** 2)
        errors_px = errors_px_of(rotation)
    inliers = int((errors_px < INLIER_PX).sum())
    if inliers < MIN_INLIERS:
        return None
    return RotationFit(rotation, inliers / tried, median(errors_px))


def _hypotheses(world_rays: np.ndarray, camera_rays: np.ndarray) -> np.ndarray:
    """For each random pair of corners, the rotation that it fixes (the TRIAD method)."""
    count = len(world_rays)
    first = (_DRAWS[0] * count).astype(int)
    second = (first + 1 + (_DRAWS[1] * (count - 1)).astype(int)) % count
    rays = np.array([world_rays, camera_rays])
    one = rays[:, first]
    other = rays[:, second]
    # The sum and the difference of two unit vectors are at right angles.
    normal = np.einsum("jki,spj,spk->spi", _LEVI_CIVITA, one, other)
    axes = np.array([one + other, one - other, normal])
    axes /= np.sqrt(np.einsum("aspi,aspi->asp", axes, axes))[..., None] + 1e-15
    return np.einsum("api,apj->pij", axes[:, 0], axes[:, 1])


def _cauchy(errors_px: np.ndarray, scale_px: float) -> np.ndarray:
    return 1 / (1 + (errors_px / scale_px) ** 2)
