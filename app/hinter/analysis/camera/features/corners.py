"""Finds Shi-Tomasi corners, spread over the whole picture."""

import cv2
import numpy as np

from hinter.core.images import size_of

BORDER_PX = 8
MIN_EIGENVALUE = 2e-5  # on cv2.cornerMinEigenVal's scale
MIN_QUALITY = 0.002  # as a share of the best corner's eigenvalue
CANDIDATES_PER_CORNER = 3
SPACING = 0.4  # of the distance that the corners would have on an even grid
CELLS = (8, 6)
NO_PIXELS = np.empty((0, 2))


def detect(
    grey: np.ndarray, count: int, allowed: np.ndarray | None = None, taken: np.ndarray = NO_PIXELS
) -> np.ndarray:
    """Enough corners to make `count` with those taken. The picture's emptiest cells come first."""
    size = size_of(grey)
    spacing_px = max(round(SPACING * np.sqrt(grey.size / count)), 3)
    room = np.ones_like(grey) if allowed is None else allowed.copy()
    for pixel in taken.round().astype(int).tolist():
        cv2.circle(room, pixel, spacing_px, 0, cv2.FILLED)
    found, eigenvalues = cv2.goodFeaturesToTrackWithQuality(  # type: ignore[call-overload]
        grey, CANDIDATES_PER_CORNER * count, MIN_QUALITY, spacing_px, room, blockSize=5
    )
    if found is None:
        return NO_PIXELS
    pixels = found.reshape(-1, 2)[eigenvalues.ravel() > MIN_EIGENVALUE].astype(float)
    pixels = pixels[within(pixels, size)]
    return pixels[emptiest_first(pixels, taken, size)[: max(count - len(taken), 0)]]


def within(pixels: np.ndarray, size: tuple[int, int], border_px: float = BORDER_PX) -> np.ndarray:
    inside = (pixels > border_px) & (pixels < (size[0] - border_px, size[1] - border_px))
    return inside[:, 0] & inside[:, 1]


def emptiest_first(pixels: np.ndarray, taken: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """An order of the pixels that fills the cells evenly, so that no busy part outvotes others."""
    cells = (np.concatenate([taken, pixels]) * CELLS / size).astype(int) @ (1, CELLS[0])
    by_cell = np.argsort(cells, kind="stable")
    rank_in_cell = np.empty(len(cells), int)
    rank_in_cell[by_cell] = np.arange(len(cells)) - np.searchsorted(cells[by_cell], cells[by_cell])
    return np.argsort(rank_in_cell[len(taken) :], kind="stable")
