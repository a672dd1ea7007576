"""Notices a second thing like the followed one, in the masks that SAM 2 offers and rejects.

The network shows such a distractor there before it mistakes it (Videnovic and others, 2025).
"""

import cv2
import numpy as np

from hinter.inference.sam2.crop import OUTSIDE, CropMask
from hinter.inference.sam2.palette import has_colours_of

SLIVER = np.ones((5, 5), np.uint8)  # by which two outlines of one thing differ
LEAST_AREA = 0.4  # of the thing's


def shows_look_alike(
    other: CropMask, thing: CropMask, palette: np.ndarray, image: np.ndarray
) -> bool:
    """Tells whether `other` holds much of the thing's colours beside it. Both cover one crop."""
    is_thing = cv2.dilate((thing.logits > 0).view(np.uint8), SLIVER)
    rest = CropMask(np.where(is_thing, OUTSIDE, other.logits), other.crop)
    return rest.area_px > LEAST_AREA * thing.area_px and has_colours_of(palette, image, rest)
