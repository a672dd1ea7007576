"""A jitter buffer: a playing file's frames are made a little early, and shown at an even pace."""

import math
import threading
from collections import deque

from hinter.runtime.live.status import Update

PLAYOUT_DELAY_S = 0.08  # from a frame's decoding, which is room for a keyframe's extra work
LEAST_APART_S = 0.012  # so that one is painted before the next takes its place
MOST_LATE_S = 0.04  # A frame is dropped if even the one after it is this late.
MOST_WAITING = 8


class Playout:
    """Any thread may add to it. An update with no time of its own replaces all that wait."""

    def __init__(self) -> None:
        self._waiting: deque[Update] = deque(maxlen=MOST_WAITING)
        self._taken_s = -math.inf
        self._lock = threading.Lock()

    def add(self, update: Update) -> None:
        with self._lock:
            if update.due_s is None:
                self._waiting.clear()
            self._waiting.append(update)

    def wait_s(self, now_s: float) -> float | None:
        """Gives the time until the next one is due, or None if there is none."""
        with self._lock:
            return self._wait_s(now_s) if self._waiting else None

    def take(self, now_s: float) -> Update | None:
        with self._lock:
            waiting = self._waiting
            if not waiting or self._wait_s(now_s) > 0:
                return None
            while len(waiting) > 1 and (waiting[1].due_s or 0.0) < now_s - MOST_LATE_S:
                waiting.popleft()
            self._taken_s = now_s
            return waiting.popleft()

    def _wait_s(self, now_s: float) -> float:
        if (due_s := self._waiting[0].due_s) is None:
            return 0.0
        return max(due_s - now_s, self._taken_s + LEAST_APART_S - now_s, 0.0)
