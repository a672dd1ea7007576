"""ORB descriptors of corners, which can be matched with no guess at the pose."""

from typing import NamedTuple

import cv2
import numpy as np

PATCH_PX = 27
BYTES = 32
MAX_BITS_APART = 64


class Descriptors(NamedTuple):
    bits: np.ndarray  # N × BYTES
    ids: np.ndarray  # of the corners that they describe. A corner at the border has none


def describe(grey: np.ndarray, pixels: np.ndarray, ids: np.ndarray) -> Descriptors:
    """The descriptors are upright, since a hand-held camera seldom rolls far."""
    orb = cv2.ORB.create(nlevels=1, edgeThreshold=16, patchSize=PATCH_PX)
    corners = [
        cv2.KeyPoint(x, y, PATCH_PX, angle=0, class_id=corner)
        for corner, (x, y) in zip(ids.tolist(), pixels.tolist(), strict=True)
    ]
    kept, bits = orb.compute(grey, corners)
    if not kept:
        return Descriptors(np.empty((0, BYTES), np.uint8), ids[:0])
    return Descriptors(bits, np.array([corner.class_id for corner in kept]))


def match(first: Descriptors, second: Descriptors) -> tuple[np.ndarray, np.ndarray]:
    """The ids, on each side, of the corners that are each other's nearest."""
    if not (len(first.ids) and len(second.ids)):
        return first.ids[:0], second.ids[:0]
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(first.bits, second.bits)
    good = [pair for pair in matches if pair.distance < MAX_BITS_APART]
    return first.ids[[pair.queryIdx for pair in good]], second.ids[[pair.trainIdx for pair in good]]
