"""The small copies of a frame that tracking and mask work share."""

from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.camera import Projection
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area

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


def working_image_of(frame: Frame) -> WorkingImage:
    width, height = np.clip(
        size_with_area(frame.size, PIXELS, 4), MIN_SIDE_PX, MAX_SIDE_PX
    ).tolist()
    rgb = resized(frame.image, (width, height))
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return WorkingImage(rgb, grey, frame.projection.resized((width, height)))
