"""A picture with the depth to learn for it."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.training.store import Arrays


@dataclass(frozen=True)
class Sample:
    rgb: np.ndarray
    log_depth: np.ndarray  # along the axis, in any unit
    trust: np.ndarray  # how much each pixel's depth counts, from 0 to 255
    sky: np.ndarray  # from 0 to 255

    def packed(self) -> Arrays:
        return vars(self) | {"log_depth": self.log_depth.astype(np.float16)}

    @staticmethod
    def unpacked(arrays: Arrays) -> "Sample":
        log_depth = arrays["log_depth"].astype(np.float32)
        return Sample(arrays["rgb"], log_depth, arrays["trust"], arrays["sky"])

    def resized(self, size: tuple[int, int]) -> "Sample":
        """Depth is never blended: halfway between a thing and its background there is nothing."""
        smoothly = cv2.INTER_AREA if size[0] < self.rgb.shape[1] else cv2.INTER_CUBIC
        return Sample(
            cv2.resize(self.rgb, size, interpolation=smoothly),
            cv2.resize(self.log_depth, size, interpolation=cv2.INTER_NEAREST_EXACT),
            cv2.resize(self.trust, size, interpolation=cv2.INTER_NEAREST_EXACT),
            cv2.resize(self.sky, size, interpolation=cv2.INTER_NEAREST_EXACT),
        )


def grown(mask: np.ndarray, radius_px: int) -> np.ndarray:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc) > 0


def filled(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The known values, carried smoothly into the rest."""

    def from_coarser(total: np.ndarray, weight: np.ndarray) -> np.ndarray:
        if weight.all() or weight.size == 1:
            return total / np.maximum(weight, 1e-9)
        coarser = from_coarser(cv2.pyrDown(total), cv2.pyrDown(weight))
        around = cv2.resize(coarser, total.shape[::-1])
        return np.where(weight > 0.1, total / np.maximum(weight, 0.1), around)

    return from_coarser(np.where(known, values, 0).astype(np.float32), known.astype(np.float32))
