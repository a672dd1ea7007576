"""Corrects alpha by where each pixel's colour lies between the two sides' own colours.

That is exact where both are plain and differ, and says nothing where they are alike or mottled. So
it is weighed against the network's alpha by their variances.
"""

from typing import NamedTuple

import cv2
import numpy as np

SOLID = 0.9  # From this share on, a pixel shows one side's own colour.
NEAR_SIGMA_PX = 2.0
FAR_PX, FAR_WEIGHT = 33, 0.02  # of the window that counts where no such pixel is near
LEAST_WEIGHT = 1e-3
NOISE = 30.0  # the variance of a colour, summed over its channels
DOUBT = 0.3  # The variance of the network's alpha is this times alpha · (1 − alpha).


class _Side(NamedTuple):
    colour: np.ndarray
    variance: np.ndarray
    is_known: np.ndarray


def along_colour_lines(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Only mixed pixels can change, so the sums are read at those alone."""
    mixed = np.flatnonzero((alpha > 0) & (alpha < 1))
    if not len(mixed):
        return alpha
    colours = rgb.astype(np.float32)
    moments = cv2.merge([colours, dot(colours, colours)])
    front = _side(moments, alpha, mixed)
    behind = _side(moments, 1 - alpha, mixed)
    share = _picked(alpha, mixed)
    line = front.colour - behind.colour
    offset = _picked(colours, mixed) - behind.colour
    length = dot(line, line) + 1e-3
    along = dot(offset, line) / length
    aside = np.maximum(dot(offset, offset) - along * along * length, 0)
    variance = (share * front.variance + (1 - share) * behind.variance + aside + NOISE) / length
    doubt = DOUBT * share * (1 - share)
    gain = doubt / (doubt + variance) * (front.is_known & behind.is_known)
    corrected = alpha.copy()
    corrected.put(mixed, share + gain * (along.clip(0, 1) - share))
    return corrected


def _picked(image: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Gives the pixels with those flat indices, as an image of one row."""
    return image.reshape(1, -1, *image.shape[2:]).take(indices, axis=1)


def _side(moments: np.ndarray, share: np.ndarray, indices: np.ndarray) -> _Side:
    weight = np.clip((share - SOLID) / (1 - SOLID), 0, 1)
    total = _picked(_around(weight), indices) + 1e-6
    means = _picked(_around(moments * cv2.merge([weight] * 4)), indices) / total[..., None]
    colour = np.ascontiguousarray(means[..., :3])
    variance = np.maximum(means[..., 3] - dot(colour, colour), 0)
    return _Side(colour, variance, total > LEAST_WEIGHT)


def _around(values: np.ndarray) -> np.ndarray:
    near = cv2.GaussianBlur(values, (0, 0), NEAR_SIGMA_PX)
    return cv2.scaleAdd(cv2.blur(values, (FAR_PX, FAR_PX)), FAR_WEIGHT, near)


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cv2.transform(first * second, np.ones((1, 3), np.float32))
