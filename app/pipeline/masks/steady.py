"""Damps flicker: it holds the picture where only noise changed, and the mask where it is unsure."""

import cv2
import numpy as np

from app.frame import halved, size_of
from app.noise import smoothstep
from app.pipeline.timeline import Moment
from app.tracking.miniature import largest_move_px

MIN_CHANGE = 4.0  # levels, in the blurred miniature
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

    def __init__(self, first: Moment) -> None:
        self.guide, self.small_guide = first.frame.image, first.seen.rgb
        self._seen = first.seen
        self._held = self._last = _blurred(first)
        self._changed_at = np.full(self._held.shape[:2], first.serial, np.int32)

    def update(self, moment: Moment) -> None:
        if moment.seen is self._seen:
            return
        now, self._seen, turn = _blurred(moment), moment.seen, moment.motion.turn
        if turn is not None and largest_move_px(turn, size_of(now)) > TURNING_PX:
            self._take(moment, now)
            return
        usual = float(np.median(_apart(now[::4, ::4], self._last[::4, ::4])))
        moving = _apart(now, self._held) > np.clip(NOISE_MARGIN * usual, MIN_CHANGE, MAX_CHANGE)
        changed = cv2.dilate(moving.view(np.uint8), np.ones((5, 5), np.uint8))
        self._last, share = now, cv2.countNonZero(changed) / changed.size
        if share > MOSTLY:
            self._take(moment, now)
        elif share:
            self.guide = _patched(self.guide, moment.frame.image, changed)
            self.small_guide = _patched(self.small_guide, moment.seen.rgb, changed)
            self._held = _patched(self._held, now, changed)
            self._changed_at[changed > 0] = moment.serial

    def _take(self, moment: Moment, blurred: np.ndarray) -> None:
        self.guide, self.small_guide = moment.frame.image, moment.seen.rgb
        self._held = self._last = blurred
        self._changed_at[:] = moment.serial

    def moved_since(self, serial: int) -> np.ndarray:
        moved = (self._changed_at > serial).astype(np.float32)
        return cv2.resize(moved, size_of(self.small_guide))


def _blurred(moment: Moment) -> np.ndarray:
    return cv2.blur(halved(moment.seen.rgb), (2, 2))


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(cv2.absdiff(first, second))
    return cv2.max(cv2.max(red, green), blue)


def _patched(held: np.ndarray, new: np.ndarray, changed: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(changed)
    corners = (
        np.array([(left, top), (left + width, top + height)]) * size_of(new) // size_of(changed)
    )
    part, patched = np.s_[corners[0, 1] : corners[1, 1], corners[0, 0] : corners[1, 0]], held.copy()
    if patched[part].size:
        where = changed[top : top + height, left : left + width]
        where = cv2.resize(where, size_of(new[part]), interpolation=cv2.INTER_NEAREST)
        cv2.copyTo(new[part], where, patched[part])
    return patched


def steadied(old: np.ndarray, new: np.ndarray, moved: np.ndarray, frames: int) -> np.ndarray:
    """Blends a new confidence with the old one, carried to the same frame, `frames` apart."""
    still_gain, moving_gain = (1 - (1 - gain) ** frames for gain in (STILL_GAIN, MOVING_GAIN))
    change = cv2.patchNaNs(new - old, 0.0)
    gain = np.maximum(
        still_gain + (moving_gain - still_gain) * moved, smoothstep(*STEP, np.abs(change))
    )
    gain = np.where(np.abs(new - 0.5) > SURE - 0.5, 1, gain)
    return new - (1 - gain) * change
