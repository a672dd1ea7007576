"""A crop of another shape that follows the most prominent person, as a camera operator would."""

import math

import numpy as np

from hinter.compose.state import FrameState
from hinter.core.camera import Window

HEAD_PLACE = np.array([0.5, 0.38])  # in the crop
SLACK = 0.05  # of the crop: the head may stray so far before it moves
RESPONSE_S = 0.2  # of each of two lags in a row, so that it starts and stops softly
PATIENCE_S = 2.0  # with nobody in view, before it returns to the middle


class FollowingCrop:
    """Frames must come in order."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._shape = np.array(size, float)
        self._aim = self._eased = self._corner = np.zeros(2)
        self._last: tuple[int, float] | None = None  # the epoch and the time
        self._seen_s = -math.inf

    def window(self, state: FrameState) -> Window:
        frame, size = state.frame, np.array(state.frame.size)
        extent = np.minimum(self._shape * (size / self._shape).min(), size)
        wanted = self._aim if frame.time_s < self._seen_s + PATIENCE_S else (size - extent) / 2
        head = state.analysis.people.parts.get("head")
        is_seen = bool(head)
        if head:
            self._seen_s = frame.time_s
            wanted = frame.projection.pixels(head.offset[None])[0] - HEAD_PLACE * extent
        if not self._last or self._last[0] != frame.epoch:
            self._aim = self._eased = self._corner = wanted
        else:
            share = 1 - math.exp((self._last[1] - frame.time_s) / RESPONSE_S)
            slack = SLACK * extent * is_seen
            self._aim = np.clip(self._aim, wanted - slack, wanted + slack)
            self._eased = self._eased + share * (self._aim - self._eased)
            self._corner = self._corner + share * (self._eased - self._corner)
        self._last = frame.epoch, frame.time_s
        left, top = np.clip(self._corner, 0, size - extent).tolist()
        return left, top, float(extent[0]), float(extent[1])
