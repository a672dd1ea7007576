"""Which directions show things that stay put, and so may be tracked."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.camera import Projection

MARGIN = np.ones((3, 3), np.uint8)


class StaticMask(NamedTuple):
    """Both masks are 0 or 1, at the working image's size."""

    land: np.ndarray  # neither a backdrop, such as the sky, nor a layer that moves by itself
    with_backdrop: np.ndarray  # clouds drift, but they are a last resort
    rotation: np.ndarray  # of the camera that saw them

    @classmethod
    def of(cls, land: np.ndarray, with_backdrop: np.ndarray, rotation: np.ndarray) -> "StaticMask":
        """An outline against the sky belongs to the land, but corners keep a little clear of it."""
        return cls(cv2.erode(land, MARGIN), with_backdrop, rotation)

    def allows(self, rays: np.ndarray, lens: Projection, backdrop: bool = False) -> np.ndarray:
        """For each ray in the world. What the mask did not see is allowed."""
        mask = self.with_backdrop if backdrop else self.land
        pixels = np.round(lens.pixels(rays @ self.rotation)).astype(int)
        seen = ((pixels >= 0) & (pixels < mask.shape[::-1])).all(axis=1)
        allowed: np.ndarray = np.logical_not(seen)
        allowed[seen] = mask[pixels[seen, 1], pixels[seen, 0]] > 0
        return allowed
