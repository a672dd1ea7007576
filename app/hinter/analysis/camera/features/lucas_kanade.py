"""Follows corners from one picture to another, by pyramidal Lucas-Kanade."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.features.corners import BORDER_PX, within
from hinter.core.images import size_of

MAX_RETURN_PX = 0.8  # how far from its start a corner may land, when it is followed back
MAX_RESIDUAL = 16.0  # mean grey levels
MIN_GAIN_CHANGE = 0.03
GAIN_SAMPLES = 40  # along each side
DARK = 8.0  # grey levels that are added before a ratio is taken
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.02)


class Search(NamedTuple):
    window_px: int
    levels: int
    checks_back: bool = False  # without the backward check, the window's residual must be small


class Aligned(NamedTuple):
    pixels: np.ndarray
    found: np.ndarray
    residuals: np.ndarray


def follow(
    before: np.ndarray,
    after: np.ndarray,
    pixels: np.ndarray,
    expected: np.ndarray,
    search: Search,
    homography: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Where each pixel went, and whether that can be trusted.

    The `homography` of the camera's rotation is taken out first, since it changes how corners look.
    """
    if not len(pixels):
        return pixels, np.zeros(0, bool)
    size = size_of(after)
    if homography is not None:
        before = cv2.warpPerspective(before, homography, size, borderMode=cv2.BORDER_REPLICATE)
        pixels = cv2.perspectiveTransform(pixels[None], homography)[0]
    before = _with_exposure_of(after, before, expected)
    ends, found, residuals = align(before, after, pixels, expected, search)
    if not search.checks_back:
        return ends, found & (residuals < MAX_RESIDUAL)
    found &= within(ends, size, BORDER_PX / 2)
    back = align(after, before, ends, pixels, search._replace(levels=0))
    return ends, found & back.found & (np.linalg.norm(back.pixels - pixels, axis=1) < MAX_RETURN_PX)


def align(
    before: np.ndarray, after: np.ndarray, starts: np.ndarray, guesses: np.ndarray, search: Search
) -> Aligned:
    ends, found, residuals = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        starts.astype(np.float32),
        guesses.astype(np.float32),
        winSize=(search.window_px, search.window_px),
        maxLevel=search.levels,
        criteria=STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-5,
    )
    return Aligned(ends.astype(float), found.ravel() > 0, residuals.ravel())


def _with_exposure_of(after: np.ndarray, before: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Lucas-Kanade expects constant brightness, which automatic exposure does not keep.

    The gain is judged where the corners are, since a burnt-out sky would show none.
    """
    left, top, width, height = cv2.boundingRect(pixels.astype(np.int32))
    rows = slice(top, top + height, height // GAIN_SAMPLES + 1)
    columns = slice(left, left + width, width // GAIN_SAMPLES + 1)
    gain = median((after[rows, columns] + DARK) / (before[rows, columns] + DARK))
    if abs(gain - 1) < MIN_GAIN_CHANGE:
        return before
    return cv2.convertScaleAbs(before, alpha=gain)


def median(values: np.ndarray) -> float:
    """The upper median, at a tenth of NumPy's overhead."""
    return float(np.sort(values, axis=None)[values.size // 2])
