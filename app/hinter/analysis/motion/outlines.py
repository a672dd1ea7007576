"""Tells whether a mask's outline moves so little that flow alone can be trusted with it."""

import cv2
import numpy as np

from hinter.analysis.motion.motion import Motion
from hinter.analysis.motion.warps import largest_move_px
from hinter.core.images import halved, size_of

SLOW_PX = 1.25  # a frame, at the flow's size: about 0.8% of the picture's width
STRAY_PIXELS = 12  # of the band, whose flow may be a wrong match. A finger has more.
BAND = np.ones((5, 5), np.uint8)


def is_slow(confidence: np.ndarray, motion: Motion) -> bool:
    """`confidence` has the working image's size, and `motion` led to its frame."""
    if motion.turn is None:
        return False
    inside = (halved(confidence) > 0.5).view(np.uint8)
    if largest_move_px(motion.turn, size_of(inside)) > SLOW_PX:
        return False
    if motion.flow is None:
        return True
    band = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, BAND)
    is_fast = cv2.magnitude(*cv2.split(motion.flow)) > SLOW_PX
    return int(np.count_nonzero(band[is_fast])) <= STRAY_PIXELS
