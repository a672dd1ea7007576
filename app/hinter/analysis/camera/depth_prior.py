"""What the networks say of one frame, as far as tracking needs it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hinter.analysis.depth.depth import Depth, ScaledBy, covered
from hinter.analysis.layers.mask import Mask
from hinter.analysis.nearness import inverse_of
from hinter.core.images import halved
from hinter.core.layers import Hides


class DepthPrior(NamedTuple):
    """Both maps are small, and cover the frame."""

    inverse: np.ndarray  # one over the distance along the ray, in metres. Sky is 0
    static: np.ndarray  # 1 where there is neither sky nor a person
    scaled_by: ScaledBy = "model"


def depth_prior_of(depth: Depth, masks: Mapping[str, Mask]) -> DepthPrior:
    sky, bodies = (covered(masks, rule) for rule in (Hides.OUTSIDE, Hides.INSIDE))
    inverse = halved(inverse_of(depth.background.confidence) / np.float32(depth.unit_m))
    inverse[halved(sky * 255) > 127] = 0
    return DepthPrior(inverse, (halved((sky | bodies) * 255) < 127).view(np.uint8), depth.scaled_by)
