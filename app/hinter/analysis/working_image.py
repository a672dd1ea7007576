"""The small copies of a frame that tracking and mask work share."""

from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.camera import Projection
from hinter.core.frame import Frame
from hinter.core.images import size_of, size_with_area

PIXELS = 320 * 180
MIN_SIDE_PX = 64  # DIS needs room for its patches
MAX_SIDE_PX = 1024


@dataclass(frozen=True, eq=False)
class WorkingImage:
    rgb: np.ndarray
    grey: np.ndarray
    projection: Projection

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.grey)


def working_size(frame: Frame) -> tuple[int, int]:
    sides = size_with_area(frame.size, PIXELS, 4)
    width, height = (min(max(side, MIN_SIDE_PX), MAX_SIDE_PX) for side in sides)
    return width, height


def working_image_of(frame: Frame) -> WorkingImage:
    size = working_size(frame)
    rgb = frame.image_at(size)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return WorkingImage(rgb, grey, frame.projection.resized(size))
