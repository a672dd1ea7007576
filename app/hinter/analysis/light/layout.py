"""Parts a picture into the ground and the things that stand on it.

A depth network's ground is warped, and things fade into it toward their feet. So depth only gives
the seeds, and colour decides where a thing ends.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.colour import LUMINANCE

# Lengths are in heights of the eye.
ON_THE_GROUND, ABOVE_THE_GROUND, FARTHEST = 0.05, 0.1, 25.0
TALLEST = 1.5
LEAST_DIP = 0.06  # the sine of the angle below the horizon, from which the ground is near enough
WARP_TOLERANCES = (0.15, 0.08, 0.04, 0.03)  # of each round of the robust fit
WARP_STEP_PX = 3
# The logarithms of luminance, red over green and blue over green, scaled and shifted into bins.
BINS = 16
BINS_FROM_LOGS = np.array([(*2.5 * LUMINANCE, 14), (8, -8, 0, 8), (0, -6, 6, 9)], np.float32)
# What a pixel's place adds to its colour's vote for a thing: in a seed, just below one, elsewhere.
PRIORS, VOTES_NEEDED = (0.15, -0.15, -0.5), 0.55
SAME_THING = 1.35  # times a foot's distance: what is farther stands behind it
LEAST_HEIGHT_PX = 4


class Uprights(NamedTuple):
    """The columns of pixels that rise from the ground, each as a pole."""

    feet: np.ndarray  # N × 2, on the ground
    heights: np.ndarray
    heights_px: np.ndarray
    mask: np.ndarray  # of all their pixels


class SceneLayout(NamedTuple):
    is_ground: np.ndarray
    is_thing: np.ndarray
    uprights: Uprights


def ground_mask(points: np.ndarray) -> np.ndarray:
    """By depth alone. `points` are each pixel's, from the eye, in level axes. The sky's are NaN."""
    return (np.abs(points[..., 2] + 1) < ON_THE_GROUND) & (_ranges(points) < FARTHEST)


def layout_of(radiance: np.ndarray, points: np.ndarray) -> SceneLayout:
    """`radiance` is a picture about 160 pixels wide, and `points` are as for `ground_mask`."""
    ranges = _ranges(points)
    slopes = np.nan_to_num(points[..., 2] / ranges)
    is_low = slopes < -LEAST_DIP
    heights = np.nan_to_num(points[..., 2] + 1, nan=TALLEST)
    heights = heights - _warp(heights, is_low)
    seeds = (heights > ABOVE_THE_GROUND) & (ranges < FARTHEST)
    reach_px = max(len(seeds) // 6, 2)
    below = np.ones((reach_px, 7), np.uint8)
    is_near = cv2.dilate(seeds.view(np.uint8), below, anchor=(3, reach_px - 2)) > 0
    sure_ground = is_low & (np.abs(heights) < ON_THE_GROUND) & ~is_near
    votes = _likeness_to_things(radiance, seeds, sure_ground)
    votes += np.select([seeds, is_near], PRIORS[:2], PRIORS[2])
    votes += 2 * heights.clip(0, ABOVE_THE_GROUND)
    is_thing = (cv2.blur(votes, (3, 3)) > VOTES_NEEDED) & np.isfinite(ranges)
    is_clear = cv2.dilate(is_thing.view(np.uint8), np.ones((3, 3), np.uint8)) == 0
    is_ground = is_low & is_clear & (np.abs(heights) < 1.2 * ABOVE_THE_GROUND)
    return SceneLayout(is_ground, is_thing, _uprights(is_thing, is_ground, points, slopes))


def _ranges(points: np.ndarray) -> np.ndarray:
    return np.maximum(np.hypot(points[..., 0], points[..., 1]), 1e-6)


def _warp(heights: np.ndarray, is_low: np.ndarray) -> np.ndarray:
    """Returns the smooth part of the ground's heights: a polynomial, fitted robustly."""
    rows, columns = heights.shape
    x, y = np.meshgrid(
        np.linspace(-1, 1, columns, dtype=np.float32), np.linspace(0, 1, rows, dtype=np.float32)
    )
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, y * y * y, x * x * y])
    some = np.s_[::WARP_STEP_PX, ::WARP_STEP_PX]
    basis = terms[:, *some][:, is_low[some]]
    wanted = heights[some][is_low[some]]
    factors = np.zeros(len(terms))
    for tolerance in WARP_TOLERANCES:
        weighted = basis / (1 + ((wanted - factors @ basis) / tolerance) ** 2) ** 2
        factors = np.linalg.solve(weighted @ basis.T + 0.01 * np.eye(len(terms)), weighted @ wanted)
    return np.tensordot(factors.astype(np.float32), terms, 1)


def _likeness_to_things(radiance: np.ndarray, things: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pixel, by how often its colour is found in each of the two masks."""
    bins = cv2.transform(np.log(radiance + 0.004), BINS_FROM_LOGS).clip(0, BINS - 1).astype(int)
    cells = (bins[..., 0] * BINS + bins[..., 1]) * BINS + bins[..., 2]
    in_things, in_ground = (
        np.bincount(cells[mask], minlength=BINS**3) / max(int(mask.sum()), 1)
        for mask in (things, ground)
    )
    # A colour that is found in neither is more likely a thing's.
    likeness = (in_things + 2e-4) / (in_things + 3 * in_ground + 2.5e-4)
    return np.asarray(likeness.astype(np.float32)[cells])


def _uprights(
    is_thing: np.ndarray, is_ground: np.ndarray, points: np.ndarray, slopes: np.ndarray
) -> Uprights:
    """A foot's place in the picture gives a pole's distance, which depth knows less well."""
    is_foot = is_thing[:-3] & ~is_thing[1:-2] & (is_ground[2:-1] | is_ground[3:])
    rows, columns = np.nonzero(is_foot & (slopes[:-3] < -LEAST_DIP))
    ranges = _ranges(points)
    every_row = np.arange(len(is_thing))[:, None]
    ends = ~is_thing[:, columns] | (ranges[:, columns] > SAME_THING * ranges[rows, columns])
    tops = np.where(ends & (every_row <= rows), every_row, -1).max(axis=0) + 1
    is_tall = rows - tops >= LEAST_HEIGHT_PX
    rows, columns, tops = rows[is_tall], columns[is_tall], tops[is_tall]
    mask = np.zeros_like(is_thing)
    inside, poles = np.nonzero((every_row >= tops) & (every_row < rows))
    mask[inside, columns[poles]] = True
    return Uprights(
        feet=points[rows, columns, :2] / -points[rows, columns, 2:],
        heights=(1 - slopes[tops, columns] / slopes[rows, columns]).clip(0.02, TALLEST),
        heights_px=rows - tops,
        mask=mask,
    )
