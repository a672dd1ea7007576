"""The clock of a recording: when each shown frame belongs in it, and which sound goes with it."""

from typing import NamedTuple

from hinter.core.frame import Frame

DRIFT_S = 0.3


class Stamp(NamedTuple):
    time_s: float  # in the recording
    captured_s: float  # on the clock, for the microphone
    source_s: float | None  # for the source's sound; None while the source stands still


class Take:
    """Frames are timed by their capture, so a picture that was held back stays in step."""

    def __init__(self, rate_hz: float) -> None:
        self.paused = False
        self._period_s = 1 / rate_hz
        self._frame: Frame | None = None
        self._last: Stamp | None = None
        self._stamped_s = self._start_s = 0.0
        self._source_start_s: float | None = None
        self._joining = True

    def pause(self, paused: bool) -> None:
        self.paused = paused
        self._joining = True

    def length_s(self, now_s: float) -> float:
        if not self._last:
            return 0.0
        held_s = 0.0 if self._joining else now_s - self._stamped_s
        return self._last.time_s + max(held_s, self._period_s)

    def idle_s(self, now_s: float) -> float:
        return now_s - self._stamped_s

    def stamp(self, frame: Frame, now_s: float, playing: bool = True) -> Stamp | None:
        """None if the frame is not to be recorded."""
        if self.paused:
            return None
        before = self._frame
        last = self._last
        fresh = playing and not (before and before.captured_s == frame.captured_s)
        if fresh:
            # A file's own times are even, whereas its frames arrive a little early or late.
            start_s = frame.captured_s - frame.time_s
            known_s = self._source_start_s
            if (
                known_s is None
                or not before
                or before.epoch != frame.epoch
                or abs(start_s - known_s) > DRIFT_S
            ):
                known_s = self._source_start_s = start_s
            captured_s = known_s + frame.time_s
        else:
            self._source_start_s = None
            captured_s = last.captured_s + now_s - self._stamped_s if last else now_s
        if self._joining:
            self._start_s = captured_s - self.length_s(now_s)
        elif last and captured_s < last.captured_s + (1e-3 if fresh else self._period_s / 2):
            return None
        self._frame = frame
        self._stamped_s = now_s
        self._joining = False
        self._last = Stamp(captured_s - self._start_s, captured_s, frame.time_s if fresh else None)
        return self._last
