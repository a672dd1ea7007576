"""Numbers the frames and trades them with the models. An export runs it ahead, on a thread."""

from typing import NamedTuple

from hinter.analysis.late_result import LateResult
from hinter.core.frame import Frame
from hinter.core.trace import Trace
from hinter.pipeline.models import Models, Ticket


class Inferred(NamedTuple):
    ticket: Ticket | None  # for a new frame. One that came too soon has the last one's serial
    results: list[LateResult]
    reached: float  # the serial up to which every model has a result
    oldest_awaited: float
    error: Exception | None = None


class Intake:
    def __init__(self, models: Models, trace: Trace) -> None:
        self.models, self._trace = models, trace
        self.serial = 0
        self._newest: Ticket | None = None
        self._next_s = float("-inf")

    def restart(self) -> None:
        self._newest = None
        self.models.restart()

    def take(self, frame: Frame | None, period_s: float) -> Inferred:
        """Frames that come more often than `period_s` are shown, but not looked at."""
        ticket = self._numbered(frame, period_s) if frame else None
        results, error = [], None
        try:
            for result, spans in self.models.exchange(self._newest) if self._newest else ():
                results.append(result)
                self._trace.extend(spans)
        except Exception as failure:  # the frame is shown all the same
            error = failure
        return Inferred(ticket, results, self.models.reached, self.models.oldest_needed, error)

    def _numbered(self, frame: Frame, period_s: float) -> Ticket:
        last = self._newest.frame if self._newest else None
        too_soon = period_s and frame.captured_s < self._next_s
        if last and not frame.continues(last):
            self.restart()
        elif last and too_soon and last.intrinsics == frame.intrinsics:
            return Ticket(self.serial, frame)
        self._next_s = max(self._next_s + period_s, frame.captured_s + period_s / 2)
        self.serial += 1
        self._newest = Ticket(self.serial, frame)
        return self._newest
