"""Parts depth at the masks' outlines, so that the shader can join it again at full size.

A network's depth runs smoothly from a person to the wall behind, and from a roof to the sky. So
each side is continued across that slope from where it is sure.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from hinter.analysis.motion.flow import spread
from hinter.analysis.nearness import distance_of
from hinter.core.images import halved, size_of, spread_to_nearest

SLOPE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))  # in pixels of the working image
MAX_BODIES = 12


def behind_bodies(nearness: np.ndarray, bodies: np.ndarray, sky: np.ndarray) -> np.ndarray:
    """`bodies` and `sky` are 1 inside, and 0 outside."""
    unsure = cv2.dilate(bodies, SLOPE)
    sure = halved(1 - cv2.dilate(bodies | sky, SLOPE).astype(np.float32))
    if not sure.any():
        return nearness
    around = cv2.resize(spread(halved(nearness), sure, 0), size_of(nearness))
    # Only the slope goes: a table before the person is nearer than anything around it.
    return cv2.copyTo(cv2.min(around, nearness), unsure, nearness.copy())


def up_to_the_sky(nearness: np.ndarray, sky: np.ndarray) -> np.ndarray:
    """Along the skyline the nearest wins, which keeps a mast's own distance."""
    return cv2.copyTo(cv2.dilate(nearness, SLOPE), cv2.dilate(sky, SLOPE), nearness.copy())


def body_distances(nearness: np.ndarray, labels: Sequence[np.ndarray]) -> np.ndarray | None:
    """One distance for each body, spread to all pixels that are closer to it than to another.

    Each of `labels` numbers one layer's bodies, at half the size. Where two meet, the nearer wins.
    """
    small = halved(nearness)
    distances = np.full_like(small, np.inf)
    for numbers in labels:
        areas = np.bincount(numbers.ravel())[1:]
        for number in 1 + np.argsort(-areas)[:MAX_BODIES]:
            own = numbers == number
            distance = max(float(distance_of(np.median(small[own]))), 1e-3)
            np.minimum(distances, distance, out=distances, where=own)
    return spread_to_nearest(np.nan_to_num(distances, posinf=0.0))
