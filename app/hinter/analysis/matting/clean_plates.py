"""Takes scraps of background off a person's mask, by what a still camera saw there at other times.

A network cannot always tell a dark shelf from a shoulder. But if the same pixels look the same
while nobody is near them, they are the shelf.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.images import largest_difference, resized, size_of
from hinter.core.noise import smoothstep

FAINT = 0.15  # Whatever may be a person is kept out of a plate,
CLEARANCE = 0.012  # with this share of the picture's width around it.
SAME_LEVELS = (4.0, 8.0)
LEAST_SAME_SHARE = 0.7  # of the background that both show. With less, the camera has moved.
LEAST_EMPTY = 0.6  # of a picture, which people usually leave
# A match counts for so much of a logit: on a plain colour, which cloth may have too, and on detail.
EVIDENCE = (3.0, 8.0)
DETAIL_LEVELS = (8.0, 30.0)
CLIPPED_LEVELS = (12, 245)  # Beyond these, all things look the same.
_AROUND = np.ones((3, 3), np.uint8)


class CleanPlate(NamedTuple):
    """Another frame of the file, and where it shows nobody."""

    rgb: np.ndarray
    is_clear: np.ndarray

    @classmethod
    def of(cls, rgb: np.ndarray, person: np.ndarray) -> "CleanPlate":
        return cls(rgb, _clear_of(resized(person, size_of(rgb))))


def is_mostly_the_same(first: np.ndarray, second: np.ndarray) -> bool:
    """Tells whether a camera may have stood still between two pictures, with anyone before it."""
    if first.shape != second.shape:
        return False
    return bool(np.mean(_apart(first, second) < SAME_LEVELS[0]) > LEAST_SAME_SHARE * LEAST_EMPTY)


def unlike_the_plates(
    rgb: np.ndarray, person: np.ndarray, plates: Sequence[CleanPlate]
) -> np.ndarray:
    """Lowers the confidence wherever the picture is as a plate has it. All have one size."""
    if (evidence := _evidence(rgb, person, plates)) is None:
        return person
    kept = person * np.exp(-evidence)
    return np.asarray(kept / (kept + (1 - person) + 1e-9))


def _evidence(
    rgb: np.ndarray, person: np.ndarray, plates: Sequence[CleanPlate]
) -> np.ndarray | None:
    """Gives by how much the person's logit falls at each pixel, or None if no plate tells."""
    is_clear = _clear_of(person)
    least = None
    for plate in (one for one in plates if one.rgb.shape == rgb.shape):
        apart = _apart(rgb, plate.rgb)
        in_both = apart[is_clear & plate.is_clear]
        if np.count_nonzero(in_both < SAME_LEVELS[0]) > LEAST_SAME_SHARE * in_both.size:
            apart = cv2.dilate(apart, _AROUND)
            apart[~plate.is_clear] = 255
            least = apart if least is None else cv2.min(least, apart)
    if least is None:
        return None
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    darkest = cv2.erode(grey, _AROUND, iterations=2)
    brightest = cv2.dilate(grey, _AROUND, iterations=2)
    detail = smoothstep(*DETAIL_LEVELS, (brightest - darkest).astype(np.float32))
    tells = (brightest > CLIPPED_LEVELS[0]) & (darkest < CLIPPED_LEVELS[1])
    is_same = 1 - smoothstep(*SAME_LEVELS, least.astype(np.float32))
    return np.asarray(is_same * tells * (EVIDENCE[0] + detail * (EVIDENCE[1] - EVIDENCE[0])))


def _clear_of(person: np.ndarray) -> np.ndarray:
    side_px = 2 * round(CLEARANCE * max(person.shape)) + 1
    return np.asarray(cv2.dilate((person > FAINT).view(np.uint8), np.ones((side_px,) * 2)) == 0)


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Gives the difference around each pixel, in the channel that differs most."""
    return cv2.blur(largest_difference(first, second), (3, 3))
