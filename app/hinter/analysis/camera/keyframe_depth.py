"""Dense depth that parallax gave for one keyframe, and how any nearby frame sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from hinter.core.camera import Camera
from hinter.core.images import size_of

LEVELS_PER_E = 64  # a level is 1.6% of distance
SPECKLE_SHARE = 0.001  # of the picture: an island of depth that is smaller is a false match
SAME_SURFACE_LEVELS = 2
GAINS = (0.7, 1.4)  # by which it may correct a guess in its gaps
GAP = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class KeyframeDepth:
    time_s: float
    camera: Camera  # for a picture of the levels' size
    levels: np.ndarray  # a byte of log distance for each pixel: 0 is unknown, and 128 is the median
    median: float

    @classmethod
    def of(cls, time_s: float, camera: Camera, inverse: np.ndarray) -> "KeyframeDepth":
        """`inverse` is one over the distance, with 0 for unknown, though not everywhere."""
        median = 1 / float(np.median(inverse[inverse > 0]))
        levels = np.round(128 - LEVELS_PER_E * np.log(np.maximum(inverse * median, 1e-9)))
        levels[(levels < 1) | (levels > 255)] = 0
        levels = levels.astype(np.uint8)
        cv2.filterSpeckles(levels, 0, int(SPECKLE_SHARE * levels.size), SAME_SURFACE_LEVELS)
        lens = camera.projection.resized(size_of(inverse))
        return cls(time_s, Camera(lens, camera.world_from_camera), levels, median)


def seen_from(camera: Camera, depths: Sequence[tuple[KeyframeDepth, float]]) -> np.ndarray:
    """One over the distance, as the weighted keyframes have it. 0 where none does."""
    total, weights = np.zeros((2, *camera.projection.size[::-1]), np.float32)
    for depth, weight in depths:
        inverse = _projected(depth, camera)
        total += weight * inverse
        weights += np.float32(weight) * (inverse > 0)
    return total / np.maximum(weights, 1e-6)


def _projected(depth: KeyframeDepth, camera: Camera) -> np.ndarray:
    points = _points(depth)
    width, height = camera.projection.size
    from_keyframe = (camera.camera_from_world @ depth.camera.world_from_camera)[:3]
    inverse: np.ndarray = np.zeros(width * height, np.float32)
    if not points.size:
        return inverse.reshape(height, width)
    own = from_keyframe[:, :3].astype(np.float32) @ points + from_keyframe[:, 3:].astype(np.float32)
    x, y, forward = camera.projection.pixel_from_ray.astype(np.float32) @ own
    ahead = np.maximum(forward, 1e-6)
    x, y = (along + 0.5 for along in camera.projection.distorted(x / ahead, y / ahead))
    seen = (forward > 1e-6) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    cells = y[seen].astype(np.intp) * width + x[seen].astype(np.intp)
    np.maximum.at(inverse, cells, 1 / np.sqrt(np.einsum("ij,ij->j", own, own)[seen]))
    inverse = inverse.reshape(height, width)
    # Points spread apart as the camera nears them, and what lies behind shows between them.
    inverse = np.where(inverse > 0, inverse, cv2.morphologyEx(inverse, cv2.MORPH_CLOSE, GAP))
    return np.maximum(inverse, cv2.medianBlur(inverse, 3))


@lru_cache(maxsize=4)
def _points(depth: KeyframeDepth) -> np.ndarray:
    """3 × N, in its camera's axes."""
    rows, columns = np.nonzero(depth.levels)
    distances = depth.median * np.exp((depth.levels[rows, columns] - 128.0) / LEVELS_PER_E)
    rays = depth.camera.projection.rays(np.column_stack([columns, rows]))
    return np.ascontiguousarray(rays.T * distances, np.float32)
