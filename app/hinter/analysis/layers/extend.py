"""Continues known sky into picture that no mask has covered yet, where the picture proves it."""

import cv2
import numpy as np

from hinter.core.images import halved, size_of

LEVELS = 16  # of each channel, in the colour histograms
MAX_STEP = 18  # levels across three pixels: more than that is an edge
SURE_ODDS = 12.0  # for a colour so much commoner in the sky, an edge is taken for a cloud's
SPILL = np.array([0.15, 1, 0.15], np.float32)  # to neighbouring colours
AROUND = np.ones((3, 3), np.uint8)


def extended(confidence: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """NaN becomes 1 where smooth picture of the sky's colours joins known sky, and 0 elsewhere."""
    missing = np.isnan(confidence)
    if not missing.any():
        return confidence
    coarse = halved(confidence)
    colours = halved(rgb)
    unknown = np.isnan(coarse)
    sky = coarse > 0.8
    land = coarse < 0.2
    red, green, blue = cv2.split(colours // (256 // LEVELS))
    bins = (red.astype(np.intp) * LEVELS + green) * LEVELS + blue
    odds = (_counts(bins[sky]) / (_counts(bins[land]) + 0.03)).take(bins)
    steps = cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, AROUND)
    smooth = cv2.inRange(steps, (0, 0, 0), (MAX_STEP,) * 3) > 0  # type: ignore[call-overload]
    passable = sky | (unknown & (((odds > 1) & smooth) | (odds > SURE_ODDS)))
    count, parts = cv2.connectedComponents(passable.view(np.uint8), connectivity=4)
    joined = (np.bincount(parts[sky], minlength=count) > 0)[parts]
    # Edges themselves are not smooth, so give back the pixels beside them.
    found = (cv2.dilate(joined.view(np.uint8), AROUND) > 0) & (odds > 1)
    filling = cv2.resize(found.astype(np.float32), size_of(confidence))
    return cv2.copyTo(filling, missing.view(np.uint8), confidence.copy())


def _counts(bins: np.ndarray) -> np.ndarray:
    cube: np.ndarray = (
        np.bincount(bins, minlength=LEVELS**3).astype(np.float32).reshape((LEVELS,) * 3)
    )
    cube = cv2.sepFilter2D(cube, -1, SPILL, SPILL, borderType=cv2.BORDER_CONSTANT)
    rows = cube.reshape(-1, LEVELS)
    return cv2.filter2D(rows, -1, SPILL[None], borderType=cv2.BORDER_CONSTANT).ravel()
