"""Moves the steps in a network's depth onto the picture's edges, and opens the gaps in things.

Around a step there are two surfaces. How far a pixel's depth lies toward the nearer is a coarse
mask of that surface, which the matting network refines like any other.
"""

import cv2
import numpy as np

from hinter.analysis.matting.matte import Matting, matte_of
from hinter.analysis.motion.flow import spread
from hinter.core.images import size_of
from hinter.core.noise import smoothstep

LEAST_STEP = np.log(1.06)
FARTHEST = 200.0  # times the median distance. The sky counts as no farther
STEP_PX, SURFACE_PX, SLOPE_PX = 5, 9, 13  # windows, in the network's pixels
LEAST_STEEPNESS = 0.55  # of a step's window to the slope's. An even slope has a third
REACH_PX = 12  # from a step, within which a pixel may change sides
DECIDED = 0.15  # A pixel so near to a surface, as a share of the step, lies on it.
EDGE = (0.35, 0.65)  # of alpha. Between these, a pixel lies between the surfaces.
OVERRULED = 0.6  # Away from a step, the matte must differ by so much to move a pixel.


def with_true_steps(
    network: Matting, rgb: np.ndarray, inverse_depth: np.ndarray, wanted: np.ndarray | None = None
) -> np.ndarray:
    """Gives one over the depth at the picture's size. `wanted` is as for `matte_of`."""
    size = size_of(rgb)
    least = max(float(np.median(inverse_depth)), float(inverse_depth.max()) / FARTHEST) / FARTHEST
    level = np.log(np.maximum(inverse_depth, max(least, 1e-12)), dtype=np.float32)
    rise = _rise(level, STEP_PX)
    is_step = (rise > LEAST_STEP) & (rise > LEAST_STEEPNESS * _rise(level, SLOPE_PX))
    if not is_step.any():
        return cv2.resize(inverse_depth, size)
    window = _disc(SURFACE_PX)
    sides = cv2.merge([cv2.erode(level, window), cv2.dilate(level, window)])
    far, near = cv2.split(spread(sides, is_step * np.minimum(rise, 1), 0))
    nearer = np.clip((level - far) / np.maximum(near - far, LEAST_STEP), 0, 1)
    in_reach = cv2.dilate(is_step.view(np.uint8), _disc(2 * REACH_PX + 1))
    if wanted is not None:
        in_reach *= cv2.resize(wanted, size_of(level), interpolation=cv2.INTER_NEAREST) > 0
    coarse = np.clip((nearer - DECIDED) / (1 - 2 * DECIDED), 0, 1)
    alpha = matte_of(network, rgb, coarse, in_reach)
    # Each surface keeps its own relief, and is continued across the step.
    on_near = cv2.resize(np.maximum(level, near - DECIDED * (near - far)), size)
    on_far = cv2.resize(np.minimum(level, far + DECIDED * (near - far)), size)
    smooth = cv2.resize(level, size)
    # Where nothing changes sides, a slope stays a slope, unless it is a step's own.
    is_sharp = cv2.resize(cv2.dilate(is_step.view(np.uint8), _disc(3)) * in_reach, size) > 0
    changes = np.abs(alpha - cv2.resize(coarse, size)) > OVERRULED
    sharp = np.where(
        is_sharp | changes, on_far + smoothstep(*EDGE, alpha) * (on_near - on_far), smooth
    )
    return np.maximum(np.exp(sharp) - 1.001 * least * (sharp < np.log(1.001 * least)), 0)


def _disc(side_px: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side_px, side_px))


def _rise(level: np.ndarray, side_px: int) -> np.ndarray:
    return cv2.morphologyEx(level, cv2.MORPH_GRADIENT, _disc(side_px))
