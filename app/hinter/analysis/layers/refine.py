"""Fits a mask to the picture's colours: a confidence-weighted guided filter.

After He, Sun and Tang (2010), with the weights and the coarse statistics of Liba and others,
"Sky Optimization" (2020). This finds the coefficients; the shader applies them at full size.
"""

import cv2
import numpy as np

from hinter.core.images import half_size, halved, size_of
from hinter.core.layers import Refining
from hinter.core.noise import smoothstep

EPSILON = 3e-4
MIN_WEIGHT = 0.02
DARK = 0.3  # of the local colour
# Colour counts for less as more of the mask's variance around a cell is left unexplained by it.
UNEXPLAINED, MOST_TRUST, LEAST_VARIANCE = (0.15, 0.6), 0.9, 0.01
FIRST, SECOND = np.triu_indices(3)  # the six distinct products of colour channels


def coefficients(fit: Refining, confidence: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """Four channels (a, b), such that a · colour + b is the confidence. Colours run 0 to 1.

    Where a wary fit finds that colour does not tell the sides apart, b is the given confidence.
    """
    planes, unexplained = _fitted(fit, confidence, rgb)
    if not fit.wary:
        return cv2.merge(planes)
    trust = MOST_TRUST * (1 - smoothstep(*UNEXPLAINED, unexplained))
    given = halved(confidence)
    result = cv2.resize(cv2.merge([plane * trust for plane in planes]), size_of(given))
    result[..., 3] += (1 - cv2.resize(trust, size_of(given))) * given
    return result


def _fitted(
    fit: Refining, confidence: np.ndarray, rgb: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """The four coefficients of each cell, and the share of the variance that they leave."""
    # Every second pixel is sample enough, and unlike averaging it mixes no colours.
    sample = half_size(confidence)
    given = cv2.resize(confidence, sample, interpolation=cv2.INTER_NEAREST)
    colour = cv2.split(cv2.resize(rgb, sample, interpolation=cv2.INTER_NEAREST))
    colour = [plane * np.float32(1 / 255) for plane in colour]
    sureness = 2 * given - 1
    weight = sureness * sureness + MIN_WEIGHT
    target = np.clip(sureness + 0.5, 0, 1)
    weighted = [weight * plane for plane in colour]
    products = [weight, weight * target, *weighted, *(plane * target for plane in weighted)]
    products += [weighted[i] * colour[j] for i, j in zip(FIRST, SECOND, strict=True)]
    sums = _windowed([*products, products[1] * target], fit)
    means = sums[1:] / sums[0]
    level = means[0]
    mean = means[1:4]
    with_target = means[4:7]
    squares = means[7:13]
    variance = means[13] - level * level
    covariance = pulled = with_target - mean * level
    spread = squares - mean[FIRST] * mean[SECOND]
    if fit.darkness:
        # The network misses wires and twigs. One faint dark sample that is not sky cuts them out
        # of smooth sky, and counts for nothing among clouds, whose own contrast outweighs it.
        toward_dark = (DARK - 1) * mean
        belief = fit.darkness * level**4
        pulled = covariance - belief * toward_dark
        spread += belief * toward_dark[FIRST] * toward_dark[SECOND]
    spread[FIRST == SECOND] += EPSILON
    slope = _solved(spread, pulled)
    unexplained = (variance - (slope * covariance).sum(axis=0)) / (variance + LEAST_VARIANCE)
    return [*slope, level - (slope * mean).sum(axis=0)], unexplained


def _windowed(planes: list[np.ndarray], fit: Refining) -> np.ndarray:
    """OpenCV filters one picture of many channels quicker than many pictures of one."""
    reach = 2 * round(2.2 * fit.sigma) + 1
    cells = cv2.merge([halved(plane) for plane in planes])
    return np.array(cv2.split(cv2.GaussianBlur(cells, (reach, reach), fit.sigma)))


def _solved(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A symmetric 3 × 3 system at each cell, by its adjugate."""
    rr, rg, rb, gg, gb, bb = matrix
    first = (gg * bb - gb * gb, rb * gb - rg * bb, rg * gb - rb * gg)
    second = (first[1], rr * bb - rb * rb, rg * rb - rr * gb)
    third = (first[2], second[2], rr * gg - rg * rg)
    determinant = rr * first[0] + rg * first[1] + rb * first[2]
    return (np.array([first, second, third]) * right).sum(axis=1) / determinant
