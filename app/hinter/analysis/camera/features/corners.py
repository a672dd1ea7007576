"""Finds corners, and follows them from one picture to another."""

import cv2
import numpy as np

from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area

PIXELS = 640 * 360  # about. Every length in pixels in this package is of such a picture
SMALLEST_SIDE_PX = 64
WINDOW_PX, LEVELS = 15, 3
BACK_PX = 0.8  # how far from its start a corner may land, when it is followed back
BORDER_PX = 8
MIN_CORNER = 2e-5  # the smaller eigenvalue, on cv2.cornerMinEigenVal's scale
ENOUGH = 40
CELLS = (8, 6)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.02)


def grey_of(frame: Frame) -> np.ndarray:
    grey = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
    size = size_with_area(frame.size, PIXELS) if grey.size > 1.5 * PIXELS else frame.size
    return resized(grey, (max(size[0], SMALLEST_SIDE_PX), max(size[1], SMALLEST_SIDE_PX)))


def within(pixels: np.ndarray, size: tuple[int, int], border_px: float = BORDER_PX) -> np.ndarray:
    return np.asarray(((pixels > border_px) & (pixels < np.subtract(size, border_px))).all(axis=1))


def spacing_px(size: tuple[int, int], count: int) -> int:
    """Between so many corners, such that they cover a good part of the picture."""
    return max(round(0.4 * np.sqrt(size[0] * size[1] / count)), 3)


def new_corners(grey: np.ndarray, allowed: np.ndarray, taken: np.ndarray, count: int) -> np.ndarray:
    """Enough to make `count` with those taken. The picture's emptiest parts come first."""
    size, room = size_of(grey), allowed.copy()
    apart_px = spacing_px(size, count)
    for pixel in taken.round().astype(int).tolist():
        cv2.circle(room, pixel, apart_px, 0, -1)
    found, quality = cv2.goodFeaturesToTrackWithQuality(  # type: ignore[call-overload]
        grey, 3 * count, 0.002, apart_px, room, blockSize=5
    )
    if found is None:
        return np.empty((0, 2))
    pixels = found.reshape(-1, 2)[quality.ravel() > MIN_CORNER].astype(float)
    pixels = pixels[within(pixels, size)]
    ranks = rank_in_cell(np.concatenate([taken, pixels]), size)[len(taken) :]
    return pixels[np.argsort(ranks, kind="stable")[: max(count - len(taken), 0)]]


def has_corners(grey: np.ndarray) -> bool:
    """Enough to start a map from."""
    return len(new_corners(grey, np.ones_like(grey), np.empty((0, 2)), ENOUGH)) == ENOUGH


def rank_in_cell(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """For each: how many earlier ones lie in the same part of the picture."""
    cells = (pixels * CELLS / size).astype(int) @ (1, CELLS[0])
    order = np.argsort(cells, kind="stable")
    ranks = np.empty(len(cells), int)
    ranks[order] = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    return ranks


def followed(
    before: np.ndarray, after: np.ndarray, pixels: np.ndarray, expected: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each pixel went, and whether that can be trusted."""
    if not len(pixels):
        return pixels, np.zeros(0, bool)
    # Lucas-Kanade expects constant brightness, which automatic exposure does not keep.
    gain = (cv2.mean(after)[0] + 8) / (cv2.mean(before)[0] + 8)
    if abs(gain - 1) > 0.03:
        before = cv2.convertScaleAbs(before, alpha=gain)
    ends, found = aligned(before, after, pixels, expected, WINDOW_PX, LEVELS)
    returned, found_again = aligned(after, before, ends, pixels, WINDOW_PX, 0)
    agrees = np.linalg.norm(returned - pixels, axis=1) < BACK_PX
    return ends, found & found_again & agrees & within(ends, size_of(after), BORDER_PX / 2)


def aligned(
    before: np.ndarray,
    after: np.ndarray,
    starts: np.ndarray,
    guesses: np.ndarray,
    window_px: int,
    levels: int,
) -> tuple[np.ndarray, np.ndarray]:
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        starts.astype(np.float32),
        guesses.astype(np.float32),
        winSize=(window_px, window_px),
        maxLevel=levels,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-5,
    )
    return ends.astype(float), found.ravel() > 0
