"""Opens the gaps deep in a tree's crown, which lie too far from the sky's outline for matting.

`precise` gives a crown before the sky a faint confidence of sky, and a hedge before a wall hardly
any. In such a crown, a pixel is sky by as much as its colour lies toward the sky's, from that of
the leaves around it.
"""

import cv2
import numpy as np

from hinter.analysis.matting.colour_lines import dot
from hinter.analysis.motion.flow import spread
from hinter.core.images import as_bytes, resized, size_at_most, size_of
from hinter.core.noise import smoothstep

PRIOR_PIXELS = 160 * 90
PRIOR_SIGMA_PX = 2.5
CROWN_CONFIDENCES = (0.0005, 0.003)
VEGETATION_CONFIDENCES = (0.3, 0.6)
LEAST_CONFIDENCE = 1e-4
OPEN_SKY = 0.95
LEAVES_PX = 11
CONTRASTS = (50.0, 90.0)  # in levels, between the sky and the leaves
TINTS = (20.0, 40.0)  # in levels: a pixel so far off the line between them is something else
SHARES = (0.3, 0.55)  # Less of the way to the sky's colour may be a leaf in the sun.
BAND_ROWS = 256  # which bounds the memory


def with_gaps(
    rgb: np.ndarray, sky: np.ndarray, confidence: np.ndarray, vegetation: np.ndarray
) -> np.ndarray:
    """`sky` is the matte, at the picture's size. The network's two confidences may have any."""
    small = size_at_most(size_of(rgb), PRIOR_PIXELS)
    coverage = resized(sky, small)
    is_open = (coverage > OPEN_SKY).astype(np.float32)
    in_crown = _in_crown(resized(confidence, small), coverage)
    in_crown *= smoothstep(*VEGETATION_CONFIDENCES, resized(vegetation, small))
    if not (is_open.any() and in_crown.any()):
        return sky
    colour = spread(resized(rgb, small).astype(np.float32), is_open, 0)
    colour = cv2.resize(cv2.convertScaleAbs(colour), size_of(rgb))
    in_crown = cv2.resize(as_bytes(in_crown), size_of(rgb))
    result = sky.copy()
    for top in range(0, len(rgb), BAND_ROWS):
        left, _, width, _ = cv2.boundingRect(in_crown[top : top + BAND_ROWS])
        if width:
            part = np.s_[max(top - LEAVES_PX, 0) : top + BAND_ROWS, left : left + width]
            gaps = _sky_share(rgb[part], colour[part]) * in_crown[part] / 255
            result[part] = np.maximum(result[part], gaps)
    return result


def _in_crown(confidence: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    """Gives a weight from 0 to 1, by the geometric mean of the confidence on the land around."""
    is_land = (coverage < OPEN_SKY).astype(np.float32)
    level = np.log(np.maximum(confidence, LEAST_CONFIDENCE))
    total, weight = (
        cv2.GaussianBlur(one, (0, 0), PRIOR_SIGMA_PX) for one in (level * is_land, is_land)
    )
    low, high = np.log(CROWN_CONFIDENCES).tolist()
    return smoothstep(low, high, total / (weight + 1e-6)) * is_land


def _sky_share(rgb: np.ndarray, sky_colour: np.ndarray) -> np.ndarray:
    offset = cv2.subtract(rgb, sky_colour, dtype=cv2.CV_32F)
    apart = dot(offset, offset)
    weight = (apart / 255**2) ** 2 + 1e-6  # The leaves are what is least like the sky.
    window = LEAVES_PX, LEAVES_PX
    line: np.ndarray = cv2.blur(offset * weight[..., None], window)
    line /= cv2.blur(weight, window)[..., None]
    length = dot(line, line) + 1e-3
    along = dot(offset, line) / length
    aside = np.sqrt(np.maximum(apart - along * along * length, 0))
    share = 1 - np.abs(along).clip(0, 1)
    share *= smoothstep(*SHARES, share)
    share *= smoothstep(*CONTRASTS, np.sqrt(length))
    return np.asarray(share * (1 - smoothstep(*TINTS, aside)))
