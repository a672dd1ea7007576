"""The camera's effects, as passes over the object buffer. Each says what one object needs of it."""

import math
from typing import NamedTuple

import numpy as np

from hinter.compose.packet import DrawItem
from hinter.core import space
from hinter.core.camera import NEAR_M, Projection

LEAST_STREAK_PX = 1.5
LONGEST_STREAK = 0.08  # of the focal length. More is a jump of the track
LEAST_SOFTNESS_PX = 0.35
MOST_SPREAD_PX2 = 0.7  # the variance up to which composite.frag's four taps make an even blur
GAUSSIAN_REACH = 2.7  # deviations
PX_PER_TAP, MAX_TAPS = 1.5, 48
MOST_SPREAD_STREAK_PX = 6.0  # the length up to which those four taps make an even streak


class BlurPass(NamedTuple):
    """As blur.frag takes it."""

    reach_px: np.ndarray  # 4 × 2: to one end of the blur, at each corner of the buffer
    falloff: float = 0.0

    @property
    def taps(self) -> int:
        length_px = 2 * np.linalg.norm(self.reach_px, axis=1).max()
        per_tap_px = 1.0 if self.falloff else PX_PER_TAP
        return min(math.ceil(length_px / per_tap_px) + 1, MAX_TAPS)


RESOLVE = BlurPass(np.zeros((4, 2)))  # of a multisampled buffer, which cannot be filtered


def streaks_px(item: DrawItem, lens: Projection, pixels: np.ndarray) -> np.ndarray:
    """How far what is at those pixels, at the item's distance, moves while the shutter is open."""
    if not item.shutter:
        return np.zeros_like(pixels, float)
    points_m = lens.rays(pixels) * max(item.distance_m, NEAR_M)
    opening, closing = (lens.pixels(space.moved(points_m, move)) for move in item.shutter)
    streaks = closing - opening
    lengths = np.linalg.norm(streaks, axis=1, keepdims=True)
    return streaks * np.minimum(LONGEST_STREAK * lens.focal_px / np.maximum(lengths, 1e-9), 1)


def motion_blur(streaks: np.ndarray) -> list[BlurPass]:
    """`streaks` are those at the buffer's corners."""
    is_seen = np.linalg.norm(streaks, axis=1).max() > LEAST_STREAK_PX
    return [BlurPass(streaks / 2)] if is_seen else []


def spread_px(sigma_px: float, streak_px: np.ndarray) -> np.ndarray:
    """Returns two of composite.frag's four taps, for a slight softness and a short streak.

    The other two lie opposite. Four bilinear taps at (±s, ±s) blur by a variance of s.
    """
    length_px = float(np.linalg.norm(streak_px))
    x, y = streak_px / length_px if length_px > LEAST_STREAK_PX else (1.0, 0.0)
    across_px = sigma_px**2
    along_px = np.hypot(length_px * np.array([3 / 8, 1 / 8]), across_px)
    return np.outer(along_px, (x, y)) + np.outer((across_px, -across_px), (-y, x))


def softness(sigma_px: float) -> list[BlurPass]:
    """A slight one is left to the compositing, which costs no pass."""
    if sigma_px**2 <= MOST_SPREAD_PX2:
        return []
    reaches_px = np.eye(2) * GAUSSIAN_REACH * sigma_px
    return [BlurPass(np.tile(reach, (4, 1)), GAUSSIAN_REACH**2 / 2) for reach in reaches_px]
