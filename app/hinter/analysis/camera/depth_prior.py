"""What the networks say of one frame, as far as tracking needs it."""

from typing import NamedTuple

import numpy as np

from hinter.analysis.depth.depth import Depth, ScaledBy
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.nearness import inverse_of
from hinter.core.images import halved, size_of
from hinter.core.layers import DEPTH


class DepthPrior(NamedTuple):
    """Both maps are small, and cover the frame."""

    inverse: np.ndarray  # one over the distance along the ray, in metres. Sky is 0
    static: np.ndarray  # 1 where there is neither sky nor a body that moves
    scaled_by: ScaledBy = "model"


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
