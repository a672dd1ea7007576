"""Corrects a network's depth by tracked points, whose distances come from parallax.

A power law fits the whole picture. What is left over is spread in a bilateral grid (Chen, Paris and
Durand, 2007), so a point corrects the surface that it lies on, and not the one behind.
"""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.images import size_of, values_at

MIN_POINTS, ENOUGH_POINTS = 6, 200
LEAST_INVERSE = 1e-4
COLUMNS, ROWS, LEVELS = 24, 14, 10
LEVEL_STEP = 0.3  # of log distance
REACH = 0.75  # of a point's say, in cells
FARTHEST = 5  # reaches. Products of fainter weights are denormal, which Intel's cores are slow at
SLOPE_PULL, SLOPES = 1.0, (0.5, 2.0)  # toward a power of 1; its limits
FIELD_PULL = 0.08  # toward no local correction, in points
OUTLIER = 0.45  # of log distance: a point so far off the power law counts half
LOCAL_OUTLIER = 0.12  # and likewise one so far off its neighbours
FEW_NEIGHBOURS = 0.25  # in points. With less around it, a point is believed.
UNCERTAINTIES = (0.03, 0.12)  # with many points that agree, and with none


class Sparse(NamedTuple):
    """Points as one frame sees them."""

    places: np.ndarray
    distances: np.ndarray
    weights: np.ndarray  # 1 for a distance from parallax, and less for a remembered guess


class Fused(NamedTuple):
    inverse: np.ndarray  # one over the distance, in the points' unit
    gain: float  # by which the median distance was multiplied
    uncertainty: float  # as a share of the distance
    median: float = 1.0  # the network's distance that the gain is for
    slope: float = 1.0

    def law(self, distances: np.ndarray) -> np.ndarray:
        """The network's distances through the power law alone."""
        return self.gain * self.median * (distances / self.median) ** self.slope


def fused(inverse: np.ndarray, sparse: Sparse, gain: float = 1.0) -> Fused:
    """`inverse` is one over the network's distances. With too few points, `gain` scales those."""
    guesses = values_at(inverse, sparse.places)
    usable = (guesses > 10 * LEAST_INVERSE) & (sparse.weights > 0)
    if usable.sum() < MIN_POINTS:
        return Fused(inverse / np.float32(gain), gain, UNCERTAINTIES[1])
    places, weights = sparse.places[usable], sparse.weights[usable]
    middle = float(np.median(np.log(guesses[usable])))
    guessed, true = np.log(guesses[usable]) - middle, -np.log(sparse.distances[usable])
    slope, offset, trust = _power_law(guessed, true, weights)
    left_over = true - slope * guessed - offset
    grid = _spread(places, guessed, left_over, trust)

    relative = cv2.log(cv2.max(inverse, LEAST_INVERSE)) - np.float32(middle)  # type: ignore[call-overload]
    local = _sliced(grid, relative)
    result = cv2.exp(relative * np.float32(slope) + (local + np.float32(offset)))
    result[inverse <= LEAST_INVERSE] = 0
    scatter = 2 * np.median(np.abs(left_over - values_at(local, places)))
    unproven = UNCERTAINTIES[1] * (1 - weights.sum() / ENOUGH_POINTS)
    uncertainty = float(np.clip(max(scatter, unproven), *UNCERTAINTIES))
    return Fused(result, float(np.exp(middle - offset)), uncertainty, float(np.exp(-middle)), slope)


def _power_law(
    guessed: np.ndarray, true: np.ndarray, weights: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """A robust line through the logarithms, and how much each point counted in it."""
    slope, offset, trust = 1.0, float(np.median(true - guessed)), weights
    for _ in range(3):
        trust = weights / (1 + ((true - slope * guessed - offset) / OUTLIER) ** 2)
        x, y = (np.average(values, weights=trust) for values in (guessed, true))
        across = trust * (guessed - x)
        slope = (across @ (true - y) + SLOPE_PULL) / (across @ (guessed - x) + SLOPE_PULL)
        slope = float(np.clip(slope, *SLOPES))
        offset = float(y - slope * x)
    return slope, offset, trust


def _spread(
    places: np.ndarray, guessed: np.ndarray, values: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    """The grid, as its levels one below the other."""

    def near(cells: np.ndarray, count: int) -> np.ndarray:
        apart = np.abs(cells[:, None] - np.arange(count)) / REACH
        return (np.exp(-0.5 * apart**2) * (apart < FARTHEST)).astype(np.float32)

    across = near(places[:, 0] * (COLUMNS - 1), COLUMNS)
    down = near(places[:, 1] * (ROWS - 1), ROWS)
    deep = near(_level(guessed), LEVELS)
    values = values.astype(np.float32)
    affinity = (across @ across.T) * (down @ down.T) * (deep @ deep.T)
    trusted = across * _borne_out(affinity, values, trust.astype(np.float32))[:, None]
    rows = (deep[:, :, None] * down[:, None]).reshape(len(places), -1).T
    return (rows @ (trusted * values[:, None])) / (rows @ trusted + FIELD_PULL)


def _borne_out(affinity: np.ndarray, values: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Lowers the trust in points that their neighbours contradict.

    A false match would else raise a mound in flat ground, which hides what stands there.
    """
    affinity /= affinity.diagonal().max()
    np.fill_diagonal(affinity, 0)
    kept = trust
    for _ in range(2):
        support = affinity @ kept + 1e-6
        errors = values - affinity @ (kept * values) / support
        tolerances = LOCAL_OUTLIER * np.sqrt(1 + FEW_NEIGHBOURS / support)
        kept = trust / (1 + (errors / tolerances) ** 4)
    return kept


def _sliced(grid: np.ndarray, relative: np.ndarray) -> np.ndarray:
    level = _level(relative)
    lower = np.floor(level)
    x, y = _cells(size_of(relative))
    y = y + lower * ROWS
    below, above = (cv2.remap(grid, x, y + up, cv2.INTER_LINEAR) for up in (0, ROWS))
    return below + (above - below) * (level - lower)


def _level(relative: np.ndarray) -> np.ndarray:
    return np.clip(relative / LEVEL_STEP + (LEVELS - 1) / 2, 0, LEVELS - 1.001)


@lru_cache(maxsize=4)
def _cells(size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    x, y = ((np.arange(side, dtype=np.float32) + 0.5) / side for side in size)
    across, down = np.meshgrid(x * (COLUMNS - 1), y * (ROWS - 1))
    return across, down
