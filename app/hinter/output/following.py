"""A crop of another shape that follows the main person or a pick, as a camera operator would."""

import math

import numpy as np

from hinter.compose.anchors import middle_px
from hinter.compose.state import FrameState
from hinter.core.camera import Window
from hinter.core.layers import PERSON

HEAD_PLACE = np.array([0.5, 0.38])  # in the crop
SLACK = 0.05  # of the crop: the head may stray so far before it moves
RESPONSE_S = 0.2  # of each of two lags in a row, so that it starts and stops softly
LATE_S = 0.2
JUMP = 0.3  # of the crop: a head that moves so far in one frame is another's, after a cut
PATIENCE_S = 2.0  # with nobody in view, before it returns to the middle


class FollowingCrop:
    """Frames must come in order."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._shape = np.array(size, float)
        self._aim = self._eased = self._corner = np.zeros(2)
        self._last: tuple[object, float] | None = None  # the shot, and the time
        self._head: np.ndarray | None = None  # where the last frame's head wanted the crop
        self._seen_s = self._cut_s = -math.inf

    def window(self, state: FrameState) -> Window:
        frame = state.frame
        size = np.array(state.frame.size)
        extent = np.minimum(self._shape * (size / self._shape).min(), size)
        shot = frame.epoch, state.analysis.track.origin
        is_cut = not self._last or self._last[0] != shot
        if is_cut:
            self._seen_s = -math.inf
        wanted = self._aim if frame.time_s < self._seen_s + PATIENCE_S else (size - extent) / 2
        subject = _subject(state, extent)
        is_seen = subject is not None
        if subject is not None:
            self._seen_s = frame.time_s
            wanted = subject
            if self._head is None:  # a new shot's speaker may be found a few frames late
                is_cut |= frame.time_s < self._cut_s + LATE_S
            else:
                is_cut |= bool((np.abs(wanted - self._head) > JUMP * extent).any())
        self._head = subject
        if is_cut or not self._last:
            self._cut_s = frame.time_s
            self._aim = self._eased = self._corner = wanted
        else:
            share = 1 - math.exp((self._last[1] - frame.time_s) / RESPONSE_S)
            slack = SLACK * extent * is_seen
            self._aim = np.clip(self._aim, wanted - slack, wanted + slack)
            self._eased = self._eased + share * (self._aim - self._eased)
            self._corner = self._corner + share * (self._eased - self._corner)
        self._last = shot, frame.time_s
        left, top = np.clip(self._corner, 0, size - extent).tolist()
        return left, top, float(extent[0]), float(extent[1])


def _subject(state: FrameState, extent: np.ndarray) -> np.ndarray | None:
    """Returns the corner of the crop that frames the subject, or None if that is not in view."""
    if (layer := state.settings.output.crop_follows) != PERSON:
        middle = middle_px(layer, state)
        return None if middle is None else middle - extent / 2
    if not (head := state.analysis.people.parts.get("head")):
        return None
    return state.frame.projection.pixels(head.offset[None])[0] - HEAD_PLACE * extent
