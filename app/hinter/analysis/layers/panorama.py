"""The sky seen so far, as masks by camera rotation, so that panning back needs no new one."""

import cv2
import numpy as np

from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.images import size_of

MAX_VIEWS = 64
SPACING = 0.1  # of the field of view
CONSULTED = 4
UNKNOWN = 255  # confidences are kept as 0 to 254


class Panorama:
    def __init__(self) -> None:
        self._views: list[tuple[np.ndarray, np.ndarray]] = []

    def paint(self, confidence: np.ndarray, rotation: np.ndarray, lens: Projection) -> None:
        apart_deg = SPACING * 2 * lens.half_fov_deg[0]
        # The newest view always stays, and older ones thin out to the spacing.
        older = self._views[:-1]
        newest = self._views[-1:]
        if all(space.angle_between_deg(a, b) > apart_deg for a, _ in older for b, _ in newest):
            older += newest
        self._views = [*older[-MAX_VIEWS:], (rotation, cv2.convertScaleAbs(confidence, alpha=254))]

    def fill(self, confidence: np.ndarray, rotation: np.ndarray, lens: Projection) -> np.ndarray:
        """Puts what it remembers in place of NaN."""
        unknown = np.isnan(confidence)
        rows, columns = np.nonzero(unknown[::4, ::4])
        if not len(rows):
            return confidence
        filled = confidence.copy()
        wanted = lens.rays(np.column_stack([columns, rows])[:: len(rows) // 48 + 1] * 4)
        wanted = wanted @ rotation.T
        size = size_of(confidence)
        views = self._views[::-1]
        covers = np.array([_within(lens.pixels(wanted @ r), size) for r, _ in views])
        for _ in views[:CONSULTED]:
            best = covers.sum(axis=1).argmax()
            if not covers[best].any():
                break
            covers &= ~covers[best]
            warp = lens.homography(rotation, views[best][0])
            seen = cv2.warpPerspective(
                views[best][1], warp, size, flags=cv2.INTER_NEAREST, borderValue=UNKNOWN
            )
            new = unknown & (seen != UNKNOWN)
            filled[new] = seen[new] / 254
            unknown &= ~new
        return filled


def _within(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.logical_and.reduce((pixels >= 0) & (pixels < size), axis=1)
