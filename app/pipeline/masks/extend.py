"""Continues known sky into picture that no mask has covered yet, where the picture proves it."""

import cv2
import numpy as np

BINS = [16, 16, 16]
RANGES = [0, 256] * 3
MAX_STEP = 14  # levels across three pixels: more than that is an edge
SURE_ODDS = 12.0  # for a colour so much commoner in the sky, an edge is taken for a cloud's


def extended(confidence: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """NaN becomes 1 where smooth picture of the sky's colours joins known sky, and 0 elsewhere."""
    unknown = np.isnan(confidence)
    if not unknown.any():
        return confidence
    known = np.where(unknown, np.float32(0), confidence)
    sky = known > 0.8
    land = (known < 0.2) & ~unknown
    if not sky.any():
        return known
    bins = (rgb >> 4).astype(np.uint16) @ np.array([256, 16, 1], np.uint16)
    sky_counts, land_counts = (_blurred(np.bincount(bins[m], minlength=4096)) for m in (sky, land))
    odds = (sky_counts / (land_counts + 0.1))[bins]
    sky_like = odds > 1
    steps = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    smooth = cv2.inRange(steps, (0, 0, 0), (MAX_STEP,) * 3) > 0  # type: ignore[call-overload]
    count, parts = cv2.connectedComponents(
        (sky | (unknown & ((sky_like & smooth) | (odds > SURE_ODDS)))).view(np.uint8),
        connectivity=4,
    )
    joined = (np.bincount(parts[sky], minlength=count) > 0)[parts]
    # Edges themselves are not smooth, so give back the pixels beside them.
    joined = cv2.dilate(joined.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    known[unknown & joined & sky_like] = 1.0
    return known


def _blurred(counts: np.ndarray) -> np.ndarray:
    cube = counts.reshape(BINS).astype(np.float32)
    for axis in range(3):
        wide = np.moveaxis(cube, axis, 0)
        spill = 0.15 * wide
        wide[1:] += spill[:-1]
        wide[:-1] += spill[1:]
    return cube.ravel()
