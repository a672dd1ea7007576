"""Rates and delays of a live session, over its last moments."""

from collections import deque
from statistics import median
from typing import NamedTuple

from hinter.runtime.live.status import Update
from hinter.sources.player import FrameNumber

SPAN_S = 2.0


class Reading(NamedTuple):
    display_hz: float
    mask_hz: float
    mask_age_s: float | None
    delay_s: float | None
    dropped: int  # frames of this source that were never shown


class DropCounter:
    """Counts the source's frames that it was never told of."""

    def __init__(self) -> None:
        self.dropped = 0
        self._last: FrameNumber | None = None

    def saw(self, number: FrameNumber | None) -> None:
        last = self._last
        if number and last and number.player == last.player:
            self.dropped += max(number.before - last.before - 1, 0)
        self._last = number or last

    def skip(self) -> None:
        """The frames until the next that it sees are left out on purpose."""
        self._last = None


class Meter:
    """Times are on the `time.monotonic` clock, as a frame's capture is."""

    def __init__(self) -> None:
        self._drawn: deque[tuple[float, float, float | None]] = deque(maxlen=1000)
        self._results: deque[tuple[float, int]] = deque(maxlen=200)
        self._drops = DropCounter()
        self._number: FrameNumber | None = None

    def shown(self, update: Update, now_s: float) -> None:
        """Notes an update once it is on the screen. Showing a frame again does not count."""
        number = update.number
        last = self._number
        if not number or number == last:
            return
        if not last or number.player != last.player:
            self._drops = DropCounter()
        self._number = number
        state = update.state
        self._drops.saw(number)
        self._drawn.append((now_s, now_s - state.frame.captured_s, state.analysis.layers.age_s))

    def read(self, results: int, now_s: float) -> Reading:
        """`results` counts the masks made so far."""
        if not self._results or results != self._results[-1][1]:
            self._results.append((now_s, results))
        while len(self._results) > 2 and self._results[0][0] < now_s - SPAN_S:
            self._results.popleft()
        first_s, first = self._results[0]
        span_s = self._results[-1][0] - first_s
        working = span_s and now_s - self._results[-1][0] < max(span_s, SPAN_S / 2)
        recent = [row for row in self._drawn if row[0] > now_s - SPAN_S]
        ages_s = [age_s for _, _, age_s in recent if age_s is not None]
        drawn_s = recent[-1][0] - recent[0][0] if len(recent) > 2 else 0.0
        return Reading(
            display_hz=(len(recent) - 1) / drawn_s if drawn_s else 0.0,
            mask_hz=(results - first) / span_s if working else 0.0,
            mask_age_s=median(ages_s) if ages_s else None,
            delay_s=median(delay_s for _, delay_s, _ in recent) if recent else None,
            dropped=self._drops.dropped,
        )
