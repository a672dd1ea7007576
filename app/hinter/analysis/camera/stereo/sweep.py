"""Dense depth from parallax: a plane sweep through distances around the guessed ones.

Each trial distance warps other keyframes onto this one. Where they then look the same, it is right.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.camera import Camera
from hinter.core.images import halved, size_of

LOG_STEPS = np.linspace(-0.6, 0.6, 25).astype(np.float32)  # of distance, from the smoothed guess
GUESS_BLUR = 0.03  # of the width: smooth trial surfaces bring no outlines of their own
MAX_COST = 48  # grey levels of evened-out contrast: a hidden or moving part costs no more
MAX_BEST_COST = 24
GUESS_PULL = 3.0  # in cost, for each unit of log distance
CLEAR = (0.04, 0.22)  # by how much the best must beat its rivals: to count at all, and in full
RIVAL_STEPS = 3
TRUSTED = 0.5


class StereoView(NamedTuple):
    grey: np.ndarray
    camera: Camera


def swept(own: StereoView, others: Sequence[StereoView], guess: np.ndarray) -> np.ndarray:
    """One over the distance, at half size, and 0 where it is not clear. `guess` is of any size."""
    size = size_of(own.grey)
    small = halved(own.grey)
    least = 0.02 * float(np.median(guess[guess > 0]))
    log_guess = cv2.resize(np.log(np.maximum(guess, least)), size_of(small))
    smooth = cv2.GaussianBlur(log_guess, (0, 0), GUESS_BLUR * small.shape[1])
    middle = cv2.resize(np.exp(smooth), size)
    pixels = np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2)
    rays = own.camera.projection.rays(pixels).reshape(*own.grey.shape, 3).astype(np.float32)
    seen = _evened(own.grey)
    each = (_costs(seen, rays, middle, own.camera, other) for other in others)
    costs = _along_edges(_best_two(each), small)
    costs += GUESS_PULL * np.abs(smooth + LOG_STEPS[:, None, None] - log_guess)

    best = costs.argmin(axis=0)
    inner = best.clip(1, len(LOG_STEPS) - 2)
    before, at, after = (np.take_along_axis(costs, inner[None] + i, 0)[0] for i in (-1, 0, 1))
    between = ((before - after) / np.maximum(2 * (before - 2 * at + after), 1e-3)).clip(-1, 1)
    found = smooth + LOG_STEPS[inner] + between * (LOG_STEPS[1] - LOG_STEPS[0])
    is_near = np.abs(np.arange(len(LOG_STEPS))[:, None, None] - best) < RIVAL_STEPS
    lead = 1 - at / np.maximum(np.where(is_near, np.inf, costs).min(axis=0), 1e-3)
    clear = (np.interp(lead, CLEAR, (0, 1)) * (best == inner)).astype(np.float32)
    # A pixel on an outline is torn between both sides, so its neighbourhood vouches for it.
    trusted = (
        (cv2.blur(clear, (7, 7)) > TRUSTED)
        & (at < MAX_BEST_COST)
        & (log_guess > np.log(1.01 * least))
    )
    return cv2.medianBlur(np.exp(found).astype(np.float32), 3) * trusted


def _best_two(each: Iterator[np.ndarray]) -> np.ndarray:
    """The mean of the two least costs: what one keyframe cannot see, another may."""
    least = next(each)
    second = None
    for costs in each:
        worse = np.maximum(least, costs)
        least = np.minimum(least, costs)
        second = worse if second is None else np.minimum(second, worse)
    return np.add(least, least if second is None else second, dtype=np.float32) / 2


def _evened(grey: np.ndarray) -> np.ndarray:
    """With the same mean and about the same contrast everywhere, whatever the exposure."""
    detail = grey.astype(np.float32)
    detail -= cv2.blur(detail, (9, 9))
    return np.clip(128 + 32 * detail / (cv2.blur(np.abs(detail), (9, 9)) + 3), 1, 255).astype(
        np.uint8
    )


def _costs(
    seen: np.ndarray, rays: np.ndarray, middle: np.ndarray, camera: Camera, other: StereoView
) -> np.ndarray:
    """For each step, at half size: how unlike the other picture is."""
    to_other = other.camera.camera_from_world @ camera.world_from_camera
    pixel_from_ray = other.camera.projection.pixel_from_ray
    far_x, far_y, far_w = cv2.split(cv2.transform(rays, pixel_from_ray @ to_other[:3, :3]))
    shift = (pixel_from_ray @ to_other[:3, 3]).tolist()
    evened = _evened(other.grey)
    costs = []
    for factor in np.exp(LOG_STEPS).tolist():
        x, y, w = (
            cv2.scaleAdd(middle, factor * part, far)
            for part, far in zip(shift, (far_x, far_y, far_w), strict=True)
        )
        w = cv2.max(w, 1e-3)  # type: ignore[call-overload]
        x, y = other.camera.projection.distorted(cv2.divide(x, w), cv2.divide(y, w))
        warped = cv2.remap(evened, x, y, cv2.INTER_LINEAR)
        costs.append(halved(cv2.min(cv2.absdiff(warped, seen), MAX_COST)))  # type: ignore[call-overload]
    return np.array(costs)


def _along_edges(costs: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """A guided filter on each step's costs (Hosni, Rhemann, Bleyer, Rother and Gelautz, 2013)."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (5, 5))

    level = guide.astype(np.float32)
    usual = mean(level)
    spread = mean(level * level) - usual * usual + 200
    for cost in costs:
        around = mean(cost)
        slope = (mean(level * cost) - usual * around) / spread
        cost[:] = mean(slope) * level + mean(around - slope * usual)
    return costs
