"""How bright the light is in a picture, which colour it has, and how the exposure changes.

A picture shows light times albedo, so all of this rests on what albedos usually are.
"""

import cv2
import numpy as np

from hinter.core.colour import LUMINANCE
from hinter.core.images import size_of

MEAN_ALBEDO, WHITE_ALBEDO, WHITE_PERCENTILE = 0.2, 0.85, 97
WHITE_CONTRAST = 3.0
BRIGHTEST = 1.3  # A camera exposes so that white things are not far past its white.
DARKEST = 1e-3
# The shares of a colour cast that are taken for the light's: from blue to orange, as lamps and
# daylight vary, and from green to magenta, as plants and paint do.
WARM_SHARE, GREEN_SHARE = 0.55, 0.15
WARM, GREEN = np.array([1, 0, -1]) / np.sqrt(2), np.array([-1, 2, -1]) / np.sqrt(6)
MOST_CAST = 0.35
USABLE = (0.01, 0.9)  # the luminances between which a pixel follows the exposure
LEAST_COMPARED = 0.2  # of the picture


def light_level(radiance: np.ndarray) -> float:
    """From N × 3 linear colours: between what the grey-world and the white-patch rules give."""
    luminance = radiance @ LUMINANCE + DARKEST
    mean, bright = luminance.mean(), np.percentile(luminance, WHITE_PERCENTILE)
    by_mean = min(mean / MEAN_ALBEDO, BRIGHTEST)
    # A lawn or a road holds nothing white, and its brightest parts are much like the rest.
    trust = np.interp(bright / mean, (1, WHITE_CONTRAST), (0, 0.5))
    return float(by_mean ** (1 - trust) * (bright / WHITE_ALBEDO) ** trust)


def light_tint(radiance: np.ndarray) -> np.ndarray:
    """Bright, pale things show the light's colour. Grass shows its own. Its luminance is 1."""
    colours = radiance + DARKEST
    weights = colours @ LUMINANCE * (colours.min(axis=1) / colours.max(axis=1)) ** 4
    cast = np.log(weights @ colours)
    warm, green = np.clip(
        [WARM_SHARE * cast @ WARM, GREEN_SHARE * cast @ GREEN], -MOST_CAST, MOST_CAST
    )
    tint = np.exp(warm * WARM + green * GREEN)
    return tint / (tint @ LUMINANCE)


def exposure_change(before: np.ndarray, after: np.ndarray, after_from_before: np.ndarray) -> float:
    """The log of the median ratio of two small pictures of luminance, aligned by a homography."""
    aligned = cv2.warpPerspective(before, after_from_before, size_of(after))
    is_usable = (cv2.min(aligned, after) > USABLE[0]) & (cv2.max(aligned, after) < USABLE[1])
    if np.count_nonzero(is_usable) < LEAST_COMPARED * after.size:
        return 0.0
    ratios = after[is_usable] / aligned[is_usable]
    return float(np.log(np.partition(ratios, len(ratios) // 2)[len(ratios) // 2]))
