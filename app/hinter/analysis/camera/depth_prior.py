"""What the networks say of one frame, as far as tracking needs it."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.ground import PITCHES_DEG
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.motion.flow import pixel_grid
from hinter.analysis.nearness import inverse_of
from hinter.analysis.scale import ScaledBy
from hinter.core.camera import Projection
from hinter.core.images import halved, size_of
from hinter.core.layers import DEPTH

STEEP_DEG = PITCHES_DEG[0]  # a camera that looks further down sees nothing but the ground
MIN_DROP = 0.05  # of a ray, toward the ground


class DepthPrior(NamedTuple):
    """Both maps are small, and cover the frame."""

    inverse: np.ndarray  # one over the distance along the ray, in metres. Sky is 0
    static: np.ndarray  # 1 where there is neither sky nor a body that moves
    scaled_by: ScaledBy = "model"

    def turned(self, lens: Projection, new_from_old: np.ndarray) -> "DepthPrior":
        """As a camera sees it that has turned since. What comes into view continues the border."""
        size = size_of(self.inverse)
        warp = lens.resized(size).homography(np.eye(3), new_from_old)
        inverse, static = (
            cv2.warpPerspective(old, warp, size, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)
            for old in (self.inverse, self.static)
        )
        return DepthPrior(inverse, static, self.scaled_by)

    def levelled(self, lens: Projection, up: np.ndarray) -> "DepthPrior":
        """For a steep view, level ground in place of the network's depth. `up` is the camera's.

        A network sees any ground recede toward the top of the picture. Two motions explain the
        flow of a plane, and that belief would pick the wrong one.
        """
        if up[1] > np.sin(np.radians(STEEP_DEG)) or not self.inverse.any():
            return self
        size = size_of(self.inverse)
        drops = np.maximum(-lens.resized(size).rays(pixel_grid(size).reshape(-1, 2)) @ up, MIN_DROP)
        inverse = drops * np.median(self.inverse[self.inverse > 0]) / np.median(drops)
        return self._replace(inverse=inverse.reshape(self.inverse.shape).astype(np.float32))


def depth_prior_of(depth: Depth, layers: LayerSet) -> DepthPrior:
    size = size_of(depth.background.confidence)
    sky = layers.covered(lambda spec: spec.is_backdrop, size)
    moving = layers.covered(lambda spec: spec.is_body and spec.moves, size)
    standing = layers.covered(lambda spec: spec.is_body and not spec.moves, size)
    nearness = depth.background.confidence
    if standing.any():  # The background is continued behind bodies, but these are tracked too.
        nearness = np.where(standing, layers.masks[DEPTH].confidence, nearness)
    inverse = halved(inverse_of(nearness) / np.float32(depth.unit_m))
    inverse[halved(sky * 255) > 127] = 0
    return DepthPrior(inverse, (halved((sky | moving) * 255) < 127).view(np.uint8), depth.scaled_by)
