"""Adds detail to a depth map, from the network's answers for enlarged parts of the picture.

A network resolves slats and gaps in a close-up, but needs the whole picture to tell how far things
are. So the broad shape is the whole's, and the fine one is the close-ups' (Miangoleh and others,
"Boosting Monocular Depth Estimation Models to High-Resolution", 2021).
"""

import itertools
from collections.abc import Callable

import cv2
import numpy as np

from hinter.core.images import size_of

# It takes RGB bytes, and gives one over the depth at any size and scale.
DepthNetwork = Callable[[np.ndarray], np.ndarray]
Corner = tuple[float, float]
SIDE = 0.6  # of a close-up, as a share of the picture's
STARTS = (0.0, 0.2, 0.4)
FADE = 0.06  # of the picture's side: the border in which a close-up gives way
BROAD = 0.03  # of the picture's width: the deviation of the blur that parts broad from fine
LEFT_OUT = 0.1  # of what is wanted, which is not worth another close-up
GRID = (32, 32)


def with_close_ups(
    network: DepthNetwork, rgb: np.ndarray, inverse_depth: np.ndarray, wanted: np.ndarray | None
) -> np.ndarray:
    """Gives one over the depth, on a finer grid. `wanted` may have any size."""
    width, height = size = tuple(round(side / SIDE) for side in size_of(inverse_depth))
    whole = cv2.resize(inverse_depth, size)
    total = np.zeros_like(whole)
    weight = np.zeros_like(whole)
    for corner in corners_over(wanted):
        part = _part(corner, (width, height))
        found = network(np.ascontiguousarray(rgb[_part(corner, size_of(rgb))]))
        found = cv2.resize(found, size_of(whole[part]))
        gain = _broad(whole[part], width) / _broad(found, width)
        share = _share(corner, (width, height))[part]
        total[part] += share * gain * found
        weight[part] += share
    return (total + np.maximum(1 - weight, 0) * whole) / np.maximum(weight, 1)


def corners_over(wanted: np.ndarray | None) -> list[Corner]:
    """Gives few close-ups that cover what is wanted. They have fixed places, and so hold still."""
    if wanted is None:
        return list(itertools.product(STARTS[::2], STARTS[::2]))
    left = cv2.resize(wanted, GRID, interpolation=cv2.INTER_NEAREST) > 0
    least = LEFT_OUT * left.sum()
    covers = {corner: _share(corner, GRID) > 0.5 for corner in itertools.product(STARTS, STARTS)}
    corners = []
    while left.sum() > least:
        corners.append(max(covers, key=lambda corner: (left & covers[corner]).sum()))
        left &= ~covers[corners[-1]]
    return corners


def _part(corner: Corner, size: tuple[int, int]) -> tuple[slice, slice]:
    across, down = (
        slice(round(start * side), max(round((start + SIDE) * side), round(start * side) + 1))
        for start, side in zip(corner, size, strict=True)
    )
    return down, across


def _share(corner: Corner, size: tuple[int, int]) -> np.ndarray:
    """Gives a close-up's weight over the picture. It fades out, except at the picture's border."""

    def ramp(start: float, side: int) -> np.ndarray:
        places = (np.arange(side, dtype=np.float32) + 0.5) / side
        first = start if start > STARTS[0] else -1.0
        last = start + SIDE if start < STARTS[-1] else 2.0
        return np.clip(np.minimum(places - first, last - places) / FADE, 0, 1)

    across, down = map(ramp, corner, size)
    return np.outer(down, across)


def _broad(inverse_depth: np.ndarray, width: int) -> np.ndarray:
    """The small constant keeps the sky from being divided by."""
    floor = 0.02 * float(inverse_depth.mean()) + 1e-9
    return cv2.GaussianBlur(inverse_depth, (0, 0), BROAD * width) + floor
