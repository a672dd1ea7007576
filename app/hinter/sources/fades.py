"""Tells a frame that shows too little to judge by, as in a fade from black or white."""

import itertools
from collections.abc import Iterable

import numpy as np

from hinter.core.frame import Frame

FAINT = 60  # levels of contrast
BLANK = 12
LONGEST_FADE_S = 5.0
STEADY_S = 0.2  # for so long, the contrast of a fade that has ended rises by no more than:
STEADY_RISE = 1.03


def contrast_of(image: np.ndarray) -> float:
    step = max(len(image) // 36, 1)
    darkest, brightest = np.percentile(image[::step, ::step], (2, 98))
    return float(brightest - darkest)


def is_faint(image: np.ndarray) -> bool:
    return contrast_of(image) < FAINT


def is_blank(image: np.ndarray) -> bool:
    return contrast_of(image) < BLANK


def end_of_fade(frames: Iterable[Frame]) -> Frame | None:
    """The first frame that shows in full. None if that is the first of all, or comes too late."""
    best = None
    best_contrast = 0.0
    early = itertools.takewhile(lambda frame: frame.time_s <= LONGEST_FADE_S, frames)
    for number, frame in enumerate(early):
        contrast = contrast_of(frame.image)
        if contrast < FAINT:
            continue
        if not number:
            return None
        if contrast > best_contrast * STEADY_RISE:
            best, best_contrast = frame, contrast
        elif best and frame.time_s > best.time_s + STEADY_S:
            break
    return best
