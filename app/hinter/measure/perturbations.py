"""What is done to a labelled photo to see whether a model's score holds."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.colour import linear_from_srgb, srgb_from_linear
from hinter.core.images import size_of

IGNORE = 255
STOPS, NOISE_LEVELS, ROLL_DEG = 2, 5.0, 15.0


class Perturbation(NamedTuple):
    picture: Callable[[np.ndarray], np.ndarray]
    labels: Callable[[np.ndarray], np.ndarray]


def _darkened(image: np.ndarray) -> np.ndarray:
    dark = 255 * srgb_from_linear(linear_from_srgb(np.arange(256) / 255) / 2**STOPS)
    noise = np.random.default_rng(0).normal(0, NOISE_LEVELS, image.shape)
    return np.clip(dark[image] + noise, 0, 255).round().astype(np.uint8)


def _middle(array: np.ndarray, width: float, height: float) -> np.ndarray:
    width, height = max(round(width), 1), max(round(height), 1)
    top, left = (array.shape[0] - height) // 2, (array.shape[1] - width) // 2
    return np.ascontiguousarray(array[top : top + height, left : left + width])


def _zoomed(array: np.ndarray) -> np.ndarray:
    how = cv2.INTER_CUBIC if array.ndim == 3 else cv2.INTER_NEAREST_EXACT
    width, height = size_of(array)
    return cv2.resize(_middle(array, width / 2, height / 2), (width, height), interpolation=how)


def _rolled(array: np.ndarray) -> np.ndarray:
    """A rolled camera has no black corners: they are mirrored in, and not scored."""
    size = size_of(array)
    warp = cv2.getRotationMatrix2D(((size[0] - 1) / 2, (size[1] - 1) / 2), ROLL_DEG, 1)
    if array.ndim == 3:
        return cv2.warpAffine(array, warp, size, borderMode=cv2.BORDER_REFLECT)
    return cv2.warpAffine(array, warp, size, flags=cv2.INTER_NEAREST, borderValue=IGNORE)


def _upright(array: np.ndarray) -> np.ndarray:
    height = min(array.shape[0], array.shape[1] * 16 / 9)
    return _middle(array, height * 9 / 16, height)


PERTURBATIONS = {
    "dark": Perturbation(_darkened, np.asarray),
    "zoomed": Perturbation(_zoomed, _zoomed),
    "rolled": Perturbation(_rolled, _rolled),
    "9:16": Perturbation(_upright, _upright),
}
