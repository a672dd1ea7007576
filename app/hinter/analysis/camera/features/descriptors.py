"""Knows a view again with no guess at the pose, by ORB descriptors of its corners."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.features.corners import new_corners

CORNERS = 500
MAX_BITS_APART = 64


class Features(NamedTuple):
    codes: np.ndarray
    indices: np.ndarray  # of the pixels that they describe. Those at the border have none


def described(grey: np.ndarray, pixels: np.ndarray) -> Features:
    """Upright, since a hand-held camera seldom rolls far."""
    orb = cv2.ORB.create(nlevels=1, edgeThreshold=16, patchSize=27)
    corners = [cv2.KeyPoint(x, y, 27, 0, 0, 0, i) for i, (x, y) in enumerate(pixels.tolist())]
    kept, codes = orb.compute(grey, corners)
    indices = np.array([corner.class_id for corner in kept], int)
    return Features(codes if len(indices) else np.empty((0, 32), np.uint8), indices)


def all_features(grey: np.ndarray) -> tuple[Features, np.ndarray]:
    pixels = new_corners(grey, np.ones_like(grey), np.empty((0, 2)), CORNERS)
    return described(grey, pixels), pixels


def pairs(first: Features, second: Features) -> tuple[np.ndarray, np.ndarray]:
    """The indices, on each side, of those that are each other's likeliest."""
    if not (len(first.codes) and len(second.codes)):
        return first.indices[:0], second.indices[:0]
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(first.codes, second.codes)
    good = [match for match in matches if match.distance < MAX_BITS_APART]
    return first.indices[[m.queryIdx for m in good]], second.indices[[m.trainIdx for m in good]]
