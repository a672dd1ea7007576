"""Checks a carried mask against the picture, by the colours that the person had in its own frame.

Flow loses someone small or quick after a while, and then the mask that never moved may be the
better one. Wherever the two disagree, the colours there decide.
"""

import cv2
import numpy as np

from hinter.core.images import halved, size_of
from hinter.core.noise import smoothstep

BINS, RANGES = [16] * 3, [0, 256] * 3
# In pixels of half the working image: what counts as around a person, and how far evidence pools.
SURROUNDINGS, POOLING_PX = np.ones((25, 25), np.uint8), 3.0
EVIDENCE = (-0.3, 0.0)  # for the carry, from -1 to 1: it keeps the benefit of the doubt


class Appearance:
    """For each colour: from -1 if only the surroundings have it, to 1 if only the person does."""

    def __init__(self, confidence: np.ndarray, rgb: np.ndarray) -> None:
        inside = (halved(confidence) > 0.5).view(np.uint8)
        picture = cv2.resize(rgb, size_of(inside), interpolation=cv2.INTER_AREA)
        own = _histogram(picture, inside)
        around = _histogram(picture, cv2.dilate(inside, SURROUNDINGS) - inside)
        self._colour_scores = ((own - around) / (own + around + 1e-4)).ravel()

    def borne_out(self, carried: np.ndarray, stale: np.ndarray, rgb: np.ndarray) -> np.ndarray:
        red, green, blue = cv2.split((halved(rgb) >> 4).astype(np.uint16))
        scores = self._colour_scores.take(red << 8 | green << 4 | blue)
        change = halved(carried - stale)
        pooled = cv2.GaussianBlur(cv2.merge([change * scores, abs(change)]), (0, 0), POOLING_PX)
        share = smoothstep(*EVIDENCE, pooled[..., 0] / (pooled[..., 1] + 1e-4))
        return stale + cv2.resize(share, size_of(stale)) * (carried - stale)


def _histogram(rgb: np.ndarray, where: np.ndarray) -> np.ndarray:
    counts = np.asarray(cv2.calcHist([rgb], [0, 1, 2], where, BINS, RANGES))
    for axis in range(3):  # a little light comes and goes
        counts = counts + 0.3 * (np.roll(counts, 1, axis) + np.roll(counts, -1, axis))
    return counts / max(counts.sum(), 1)
