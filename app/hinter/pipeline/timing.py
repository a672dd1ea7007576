"""Decides when each frame is shown: at once, or held back to meet its mask."""

from collections import deque
from collections.abc import Iterator
from statistics import median

from hinter.analysis.motion.history import TrackedFrame

MAX_QUEUE_BYTES = 400_000_000
MAX_DELAY_S = 15.0
# Frames of waiting, so that with the work after it the picture is under two frames late.
# The gap between the two, and the dwell, keep auto from hunting.
AUTO_SYNCS_BELOW = 0.8
AUTO_GOES_LIVE_ABOVE = 1.1
DWELL_S = 2.0
EARLY_S = 0.001  # not worth sleeping for
REMEMBERED_S = 2.0
# Of frames that fall due together, only the last would be seen. So a few are spread out, at this
# share of their interval.
SPACING = 0.6
MAX_BUNCH = 4
MAX_SPACED_S = 1 / 30


class Timing:
    def __init__(self, spaced: bool = True) -> None:
        self.synced = True
        self._spaced = spaced
        self._given_s = float("-inf")
        self._queue: deque[TrackedFrame] = deque()
        self._intervals_s: deque[float] = deque([1 / 30], maxlen=15)
        self._waits: deque[tuple[float, float]] = deque()  # when, and for how long
        self._unanswered: deque[tuple[int, float]] = deque()  # serial, and when it was captured
        self._switched_s = -DWELL_S
        self._last: TrackedFrame | None = None
        self._keeps_up = True  # else there is no time to play a backlog out, and it would stay

    def restart(self) -> None:
        self._queue.clear()
        self._unanswered.clear()
        self._last = None
        self._given_s = float("-inf")

    def add(self, tracked: TrackedFrame) -> None:
        if self._last and (apart_s := tracked.frame.time_s - self._last.frame.time_s) > 0:
            # The source's own, or a machine that drops frames would allow itself longer waits.
            frames = max(tracked.frame.index - self._last.frame.index, 1)
            self._intervals_s.append(apart_s / frames)
            self._keeps_up = frames == 1
        self._last = tracked
        self._queue.append(tracked)
        if len(self._queue) > MAX_BUNCH:
            self._queue[-MAX_BUNCH].frame.free_copies()
        if len(self._unanswered) < 10_000:
            self._unanswered.append((tracked.serial, tracked.frame.captured_s))

    def due(self, mode: str, reached: float, now_s: float) -> Iterator[TrackedFrame]:
        """The frames to show now, given results up to the serial `reached`."""
        self._note_waits(reached, now_s)
        self._choose(mode, now_s)
        while (due_s := self.next_due_s(mode, reached)) is not None and due_s <= now_s + EARLY_S:
            self._given_s = now_s
            yield self._queue.popleft()

    def next_due_s(self, mode: str, reached: float) -> float | None:
        if not self._queue:
            return None
        head = self._queue[0]
        interval_s = median(self._intervals_s)
        if (len(self._queue) + 1) * head.frame.image.nbytes > MAX_QUEUE_BYTES:
            return float("-inf")
        ready_s = self._ready_s(head, mode, reached, interval_s)
        if self._spaced and self._keeps_up and len(self._queue) <= MAX_BUNCH:
            return max(ready_s, self._given_s + SPACING * min(interval_s, MAX_SPACED_S))
        return ready_s

    def _ready_s(self, head: TrackedFrame, mode: str, reached: float, interval_s: float) -> float:
        if not self.synced:
            return float("-inf")
        limit_s = AUTO_GOES_LIVE_ABOVE * interval_s if mode == "auto" else MAX_DELAY_S
        if head.serial > reached:
            return head.frame.captured_s + limit_s
        # A model slower than the source frees frames in bursts. One delay for all evens them out.
        delay_s = self._usual_wait_s()
        return head.frame.captured_s + (min(delay_s, limit_s) if delay_s > interval_s else 0.0)

    def _note_waits(self, reached: float, now_s: float) -> None:
        if self._unanswered and self._unanswered[0][0] <= reached:
            self._waits.append((now_s, now_s - self._unanswered[0][1]))
        while self._unanswered and self._unanswered[0][0] <= reached:
            self._unanswered.popleft()
        while len(self._waits) > 3 and self._waits[0][0] < now_s - REMEMBERED_S:
            self._waits.popleft()

    def _usual_wait_s(self) -> float:
        waits_s = sorted(wait_s for _, wait_s in self._waits) or [0.0]
        return waits_s[len(waits_s) * 3 // 4]

    def _choose(self, mode: str, now_s: float) -> None:
        if mode != "auto":
            self.synced = mode == "synced"
        elif now_s > self._switched_s + DWELL_S:
            waiting_s = now_s - self._unanswered[0][1] if self._unanswered else 0.0
            frames = max(self._usual_wait_s(), waiting_s / 4) / median(self._intervals_s)
            synced = frames <= (AUTO_GOES_LIVE_ABOVE if self.synced else AUTO_SYNCS_BELOW)
            if synced != self.synced:
                self.synced = synced
                self._switched_s = now_s
