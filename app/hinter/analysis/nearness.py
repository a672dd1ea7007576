"""Depth as nearness, 1 / (1 + distance along the ray): 1 is at the camera, and 0 is the sky."""

from functools import lru_cache

import numpy as np

from hinter.core.camera import Projection
from hinter.core.frame import Intrinsics
from hinter.core.images import size_of

LEAST_NEARNESS = 1e-6


def nearness_of(axial: np.ndarray, lens: Intrinsics, frame_size: tuple[int, int]) -> np.ndarray:
    """From depth along the axis, as networks give it."""
    return 1 / (1 + axial * ray_lengths(lens, frame_size, size_of(axial)))


def distance_of(nearness: np.ndarray) -> np.ndarray:
    return 1 / np.maximum(nearness, LEAST_NEARNESS) - 1


def inverse_of(nearness: np.ndarray) -> np.ndarray:
    """One over the distance."""
    return nearness / np.maximum(1 - nearness, LEAST_NEARNESS)


@lru_cache(maxsize=4)
def ray_lengths(lens: Intrinsics, frame_size: tuple[int, int], size: tuple[int, int]) -> np.ndarray:
    """For each pixel of a resized frame: the distance along its ray to one unit forward."""
    projection = Projection(lens.pixel_from_ray(frame_size), frame_size).resized(size)
    pixels = np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2)
    return (1 / projection.rays(pixels)[:, 1]).reshape(size[::-1]).astype(np.float32)
