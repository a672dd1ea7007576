"""Adds detail to a depth map, from the network's answers for enlarged parts of the picture.

A network resolves slats and gaps in a close-up, but needs the whole picture to tell how far things
are. So the broad shape is the whole's, and the fine one is the close-ups' (Miangoleh and others,
"Boosting Monocular Depth Estimation Models to High-Resolution", 2021).
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.images import size_of

# It takes RGB bytes, and gives one over the depth at any size and scale.
DepthNetwork = Callable[[np.ndarray], np.ndarray]
SIDE = 0.6  # of a close-up, as a share of the picture's. A smaller one lacks context
STARTS = (0.0, 0.2, 0.4)
FADE = 0.1  # of a close-up's side: the border in which it gives way
BROAD = 0.07  # of its width: the deviation of the blur that parts broad from fine
BROAD_CELLS = 64  # across, on which that blur is made
POWERS = (0.5, 1.3)
LEFT_OUT = 0.1  # of what is wanted, which is not worth another close-up
GRID = (32, 32)


class CloseUp(NamedTuple):
    """Its corner is in shares of the picture's sides."""

    left: float
    top: float

    def pixels(self, size: tuple[int, int]) -> tuple[slice, slice]:
        across, down = (
            slice(int(start * length), int(start * length) + max(round(SIDE * length), 1))
            for start, length in zip(self, size, strict=True)
        )
        return down, across

    def weights(self, size: tuple[int, int]) -> np.ndarray:
        """Gives its weight over the picture. It fades out, except at the picture's border."""

        def ramp(start: float, length: int) -> np.ndarray:
            places = (np.arange(length, dtype=np.float32) + 0.5) / length
            end = start + SIDE
            from_start = places - start if start > STARTS[0] else np.inf
            from_end = end - places if start < STARTS[-1] else np.inf
            return np.clip(np.minimum(from_start, from_end) / (FADE * SIDE), 0, 1)

        across, down = map(ramp, self, size)
        return np.outer(down, across)


def with_close_ups(
    network: DepthNetwork,
    rgb: np.ndarray,
    inverse_depth: np.ndarray,
    wanted: np.ndarray | None = None,
) -> np.ndarray:
    """Gives one over the depth, on a finer grid. `wanted` is as for `matte_of`."""
    width, height = (round(length / SIDE) for length in size_of(inverse_depth))
    whole = cv2.resize(inverse_depth, (width, height))
    total = np.zeros_like(whole)
    weight = np.zeros_like(whole)
    for close_up in close_ups_over(wanted):
        part = close_up.pixels((width, height))
        found = network(np.ascontiguousarray(rgb[close_up.pixels(size_of(rgb))]))
        share = close_up.weights((width, height))[part]
        total[part] += share * fitted(cv2.resize(found, size_of(share)), whole[part])
        weight[part] += share
    return (total + np.maximum(1 - weight, 0) * whole) / np.maximum(weight, 1)


def close_ups_over(wanted: np.ndarray | None) -> list[CloseUp]:
    """Gives few close-ups that cover what is wanted. They have fixed places, and so hold still."""
    if wanted is None:
        return [CloseUp(*corner) for corner in itertools.product(STARTS[::2], repeat=2)]
    every = [CloseUp(*corner) for corner in itertools.product(STARTS, repeat=2)]
    weights = {one: one.weights(GRID) for one in every}
    left = cv2.resize(wanted, GRID, interpolation=cv2.INTER_NEAREST) > 0
    least = LEFT_OUT * left.sum()
    chosen = []
    while left.sum() > least:
        chosen.append(max(every, key=lambda one: weights[one][left].sum()))
        left &= weights[chosen[-1]] < 0.5
    return chosen


def fitted(fine: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Gives `fine` the contrast and the broad shape of `whole`."""
    fine = fine / max(float(fine.mean()), 1e-9)
    is_land = (fine > 0.1) & (whole > 0.1 * whole.mean())
    if is_land.any():  # A network makes more of the same steps in a close-up.
        spreads = [float(np.log(one[is_land]).std()) + 1e-3 for one in (whole, fine)]
        fine = fine ** np.float32(np.clip(spreads[0] / spreads[1], *POWERS))
    return fine * _broad(whole) / _broad(fine)


def _broad(inverse_depth: np.ndarray) -> np.ndarray:
    """The small constant keeps the sky from being divided by."""
    floor = 0.02 * float(inverse_depth.mean()) + 1e-9
    width, height = size = size_of(inverse_depth)
    cells = BROAD_CELLS, max(round(BROAD_CELLS * height / width), 1)
    small = cv2.resize(inverse_depth, cells, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), BROAD * BROAD_CELLS), size) + floor
