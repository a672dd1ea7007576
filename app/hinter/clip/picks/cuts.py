"""Finds where one shot ends and another begins, from the pictures alone."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from hinter.core.images import resized

THUMBNAIL = (96, 54)
LEAST_CHANGE = 8.0  # levels, over the whole picture
ABRUPT = 2.0  # times the change of the frames nearby: a quick pan changes every frame alike
NEARBY = 2  # frames on each side
SAME_DETAIL = 0.5  # correlation at the best shift, which a flash or a jolt leaves high


def first_cut(images: Sequence[np.ndarray]) -> int | None:
    """Returns the index of the first picture that is not of the first one's shot."""
    thumbnails = [resized(image, THUMBNAIL) for image in images]
    changes = [cv2.absdiff(*pair).mean() for pair in itertools.pairwise(thumbnails)]
    for index, change in enumerate(changes):
        nearby = changes[max(index - NEARBY, 0) : index] + changes[index + 1 : index + 1 + NEARBY]
        is_abrupt = change > max(LEAST_CHANGE, ABRUPT * max(nearby, default=0))
        if is_abrupt and _correlation(*thumbnails[index : index + 2]) < SAME_DETAIL:
            return index + 1
    return None


def _correlation(before: np.ndarray, after: np.ndarray) -> float:
    """Only detail counts, since any two landscapes are light above and dark below."""
    details = []
    for thumbnail in (before, after):
        grey = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY).astype(np.float32)
        details.append(cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 4))
    left, top = (side // 5 for side in THUMBNAIL)
    middle = details[0][top:-top, left:-left]
    return float(cv2.matchTemplate(details[1], middle, cv2.TM_CCOEFF_NORMED).max())
