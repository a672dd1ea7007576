"""A frame at the two sizes that the tracker works on."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hinter.analysis.working_image import MIN_SIDE_PX, WorkingImage
from hinter.core.frame import Frame
from hinter.core.images import size_with_area

FINE_PIXELS = 640 * 360
KEPT_AS_IT_IS = 1.5  # a frame up to so many times larger is not resized


@dataclass(frozen=True, eq=False)
class TrackingImage:
    """Rotation is fitted on the coarse picture. Only a map needs the fine one, so that is lazy."""

    frame: Frame
    coarse: WorkingImage

    @cached_property
    def fine(self) -> np.ndarray:
        return fine_grey(self.frame)


def fine_grey(frame: Frame) -> np.ndarray:
    """Every length in pixels in `slam` and `stereo` is of this picture."""
    is_large = frame.size[0] * frame.size[1] > KEPT_AS_IT_IS * FINE_PIXELS
    width, height = size_with_area(frame.size, FINE_PIXELS) if is_large else frame.size
    rgb = frame.image_at((max(width, MIN_SIDE_PX), max(height, MIN_SIDE_PX)))
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


class BlurDetector:
    """Tells blank and blurred frames from the rest, by the variance of their Laplacian."""

    MIN_SHARE = 0.12  # of the recent sharpness
    MIN_SHARPNESS = 0.5
    # How fast the recent sharpness follows a sharp frame, and a blurred one.
    SHARP_RATE = 0.2
    BLURRED_RATE = 0.005

    def __init__(self) -> None:
        self._recent = 0.0

    def is_sharp(self, grey: np.ndarray) -> bool:
        sharpness = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item() ** 2
        is_sharp = sharpness > max(self.MIN_SHARE * self._recent, self.MIN_SHARPNESS)
        rate = self.SHARP_RATE if is_sharp else self.BLURRED_RATE
        self._recent += rate * (sharpness - self._recent)
        return is_sharp
