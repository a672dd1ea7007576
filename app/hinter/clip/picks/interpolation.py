"""Masks for the frames between two on which the network ran.

Both masks are carried to each frame by optical flow. At each pixel, the side whose picture fits
better counts for more. Where neither fits, as beside a fence that passes, colour decides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.motion.flow import pixel_grid, sampled
from hinter.core.images import size_at_most, size_of
from hinter.inference.sam2.crop import Crop, CropMask

PIXELS = 90_000
LEAST_SIDE_PX = 48  # for the flow's pyramid
MARGIN = 0.12
LOGIT_LIMIT = 6.0
NOISE_LEVELS = 4.0  # an error of colour that says nothing against a match
MISMATCH_LEVELS = 20.0  # one at which the carried masks count for half
COLOUR_WEIGHT = 2.0
LEAST_COLOUR_SHARE = 0.15
COLOUR_LOGIT_LIMIT = 4.0
PINHOLE = 0.01  # of the thing's area
BINS = 24  # for each channel
SURROUNDINGS = np.ones((41, 41), np.uint8)  # of a thing, whose colours it is told apart from
REACH = np.ones((15, 15), np.uint8)  # around the carried masks, in which colour may add to them
SLIVER = np.ones((3, 3), np.uint8)


class Interpolated(NamedTuple):
    masks: list[CropMask]
    doubt: float  # the area in which the two carried masks disagree, as a share of the thing's


class _Carried(NamedTuple):
    logits: np.ndarray
    error: np.ndarray  # of the picture that was carried with them, in levels


def interpolated(images: Sequence[np.ndarray], first: CropMask, last: CropMask) -> Interpolated:
    """Returns the masks of all the pictures but the first and the last."""
    frame_size, steps = size_of(images[0]), len(images) - 1
    seen = [mask.bounds for mask in (first, last) if mask.bounds]
    if not seen or steps == 1:
        return Interpolated([CropMask.empty(Crop.whole(frame_size))] * (steps - 1), 0.0)
    crop = seen[0].joined(seen[-1]).with_margin(frame_size, MARGIN)
    width, height = size_at_most(crop.size, PIXELS)
    size = max(width, LEAST_SIDE_PX), max(height, LEAST_SIDE_PX)
    pictures = [np.ascontiguousarray(crop.scaled(image, size)) for image in images]
    ends = [mask.over(crop, size).clip(-LOGIT_LIMIT, LOGIT_LIMIT) for mask in (first, last)]
    shift = np.zeros(2, np.float32)
    if first.bounds and last.bounds:
        shift[:] = (_centroid(ends[1]) - _centroid(ends[0])) / steps
    forward = _carried(pictures[:-1], ends[0], shift)
    backward = _carried(pictures[:0:-1], ends[1], -shift)[::-1]
    by_colour = _colour_logits([pictures[0], pictures[-1]], ends)
    masks, disputed, covered = [], 0, 1
    for step, sides in enumerate(zip(forward, backward, strict=True), 1):
        colour = cv2.GaussianBlur(by_colour[_bins(pictures[step])], (0, 0), 1)
        masks.append(CropMask(_blended(*sides, step / steps, colour), crop))
        one, other = ((side.logits > 0).view(np.uint8) for side in sides)
        disputed += cv2.countNonZero(cv2.morphologyEx(one ^ other, cv2.MORPH_OPEN, SLIVER))
        covered += cv2.countNonZero(one | other)
    return Interpolated(masks, disputed / covered)


def _carried(
    pictures: Sequence[np.ndarray], logits: np.ndarray, shift: np.ndarray
) -> list[_Carried]:
    """Carries the first picture's logits to each other one. `shift` is the thing's mean step."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    flow.setVariationalRefinementIterations(3)
    expected = pixel_grid(size_of(logits)) - shift
    before = cv2.cvtColor(pictures[0], cv2.COLOR_RGB2GRAY)
    origins = None  # of each pixel, in the first picture
    carried = []
    for picture in pictures[1:]:
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        places = expected + flow.calc(grey, sampled(before, expected), None)  # type: ignore[call-overload]
        origins = places if origins is None else sampled(origins, places)
        difference = cv2.absdiff(sampled(pictures[0], origins), picture)
        error = cv2.transform(difference, np.full((1, 3), 1 / 3)).astype(np.float32)
        carried.append(_Carried(sampled(logits, origins), cv2.GaussianBlur(error, (0, 0), 1.5)))
        before = grey
    return carried


def _blended(first: _Carried, last: _Carried, share: float, colour: np.ndarray) -> np.ndarray:
    """`share` is how far the frame lies from the first side toward the last."""
    of_first = (1 - share) / (first.error**2 + NOISE_LEVELS**2)
    of_last = share / (last.error**2 + NOISE_LEVELS**2)
    logits = (first.logits * of_first + last.logits * of_last) / (of_first + of_last)
    trust = 1 / (1 + (np.minimum(first.error, last.error) / MISMATCH_LEVELS) ** 2)
    is_near = cv2.dilate((np.maximum(first.logits, last.logits) > 0).view(np.uint8), REACH)
    colour = np.where(is_near, colour, np.minimum(colour, -1))
    mixed = trust * logits + COLOUR_WEIGHT * (1 + LEAST_COLOUR_SHARE - trust) * colour
    return _without_pinholes(cv2.GaussianBlur(mixed, (0, 0), 1), logits)


def _without_pinholes(logits: np.ndarray, carried: np.ndarray) -> np.ndarray:
    """A glint in the surroundings' colour is no gap. Gaps that the network found stay open."""
    _, gaps, stats, _ = cv2.connectedComponentsWithStats((logits <= 0).view(np.uint8))
    areas_px = stats[:, cv2.CC_STAT_AREA]  # The first is the thing's own.
    is_small = (areas_px < PINHOLE * areas_px[0])[gaps]
    is_near = cv2.dilate(is_small.view(np.uint8), SLIVER, iterations=2)
    return np.where(is_near, np.maximum(logits, carried), logits)


def _colour_logits(pictures: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> np.ndarray:
    """For each bin, the log odds that such a pixel is the thing's and not its surroundings'."""
    counts = np.zeros((2, BINS**3), np.float32)
    for picture, logits in zip(pictures, masks, strict=True):
        bins = _bins(picture)
        is_near = cv2.dilate((logits > 0).view(np.uint8), SURROUNDINGS).view(bool)
        counts[0] += np.bincount(bins[logits > 1], minlength=BINS**3)
        counts[1] += np.bincount(bins[is_near & (logits < -1)], minlength=BINS**3)
    cubes: np.ndarray = counts.reshape(2, BINS, BINS, BINS)
    for axis in (1, 2, 3):
        lower, higher = (np.arange(BINS) + side for side in (-1, 1))
        beside = cubes.take(lower, axis, mode="clip") + cubes.take(higher, axis, mode="clip")
        cubes = (4 * cubes + beside) / 6
    inside, outside = cubes.reshape(2, -1) + 1
    return np.log(inside / outside).clip(-COLOUR_LOGIT_LIMIT, COLOUR_LOGIT_LIMIT)


def _bins(picture: np.ndarray) -> np.ndarray:
    red, green, blue = (plane.astype(np.uint16) * BINS >> 8 for plane in cv2.split(picture))
    return (red * BINS + green) * BINS + blue


def _centroid(logits: np.ndarray) -> np.ndarray:
    moments = cv2.moments((logits > 0).view(np.uint8))
    return np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1)
