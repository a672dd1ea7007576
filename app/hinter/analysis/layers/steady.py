"""Damps flicker: it holds the picture where only noise changed, and the mask where it is unsure."""

import cv2
import numpy as np

from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.motion.warps import largest_move_px
from hinter.core.images import halved, largest_difference, size_of
from hinter.core.noise import smoothstep

MIN_CHANGE = 4.0  # levels, in the blurred working image
MAX_CHANGE = 9.0
NOISE_MARGIN = 4.0  # times the usual change
MOSTLY = 0.5
TURNING_PX = 0.08
STILL_GAIN = 0.04
MOVING_GAIN = 0.75
SURE = 0.98  # a confidence beyond this, or as near to 0, is never damped
STEP = (0.3, 0.6)  # a change of confidence in this range begins to pass at once


class Stillness:
    """Keeps each part of the picture as it was when it last really changed.

    Refining reads this held picture, so sensor noise cannot stir the edge. Comparing with the held
    picture rather than the last frame lets slow creep add up until it counts.
    """

    def __init__(self, first: TrackedFrame) -> None:
        self.guide = first.frame.image
        self.small_guide = first.working.rgb
        self._working = first.working
        self._held = self._last = _blurred(first)
        self._changed_at = np.full(self._held.shape[:2], first.serial, np.int32)

    def update(self, tracked: TrackedFrame, has_moved: bool = False) -> None:
        """If the camera is known to have moved, no part of the picture is worth holding."""
        if tracked.working is self._working:
            return
        now = _blurred(tracked)
        self._working = tracked.working
        turn = tracked.motion.turn
        if has_moved or (turn is not None and largest_move_px(turn, size_of(now)) > TURNING_PX):
            self._take(tracked, now)
            return
        usual = float(np.median(largest_difference(now[::4, ::4], self._last[::4, ::4])))
        least = np.clip(NOISE_MARGIN * usual, MIN_CHANGE, MAX_CHANGE)
        moving = largest_difference(now, self._held) > least
        changed = cv2.dilate(moving.view(np.uint8), np.ones((5, 5), np.uint8))
        self._last, share = now, cv2.countNonZero(changed) / changed.size
        if share > MOSTLY:
            self._take(tracked, now)
        elif share:
            self.guide = _patched(self.guide, tracked.frame.image, changed)
            self.small_guide = _patched(self.small_guide, tracked.working.rgb, changed)
            self._held = _patched(self._held, now, changed)
            self._changed_at[changed > 0] = tracked.serial

    def _take(self, tracked: TrackedFrame, blurred: np.ndarray) -> None:
        self.guide = tracked.frame.image
        self.small_guide = tracked.working.rgb
        self._held = self._last = blurred
        self._changed_at[:] = tracked.serial

    def moved_since(self, serial: int) -> np.ndarray:
        moved = (self._changed_at > serial).astype(np.float32)
        return cv2.resize(moved, size_of(self.small_guide))


def _blurred(tracked: TrackedFrame) -> np.ndarray:
    return cv2.blur(halved(tracked.working.rgb), (2, 2))


def _patched(held: np.ndarray, new: np.ndarray, changed: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(changed)
    corners = (
        np.array([(left, top), (left + width, top + height)]) * size_of(new) // size_of(changed)
    )
    part = np.s_[corners[0, 1] : corners[1, 1], corners[0, 0] : corners[1, 0]]
    patched = held.copy()
    if patched[part].size:
        where = changed[top : top + height, left : left + width]
        where = cv2.resize(where, size_of(new[part]), interpolation=cv2.INTER_NEAREST)
        cv2.copyTo(new[part], where, patched[part])
    return patched


def steadied(
    old: np.ndarray, new: np.ndarray, moved: np.ndarray, frames: int, drifted: int
) -> np.ndarray:
    """Blends a new confidence with the old one, carried to the same frame, `frames` apart.

    For `drifted` of those frames, the old one has not been checked against the picture.
    """
    still_gain = 1 - (1 - STILL_GAIN) ** frames
    moving_gain = 1 - (1 - MOVING_GAIN) ** drifted
    change = cv2.patchNaNs(new - old, 0.0)
    blend = new.copy()
    # Most of a mask is sure, so only the rest is worked on.
    unsure = np.flatnonzero(np.abs(new - 0.5) <= SURE - 0.5)
    change = change.take(unsure)
    moved = moved.take(unsure)
    gain = np.maximum(
        still_gain + (moving_gain - still_gain) * moved, smoothstep(*STEP, np.abs(change))
    )
    blend.reshape(-1)[unsure] -= (1 - gain) * change
    return blend
