"""Numbers the frames and trades them with the models. An export runs it ahead, on a thread."""

from typing import NamedTuple

from hinter.analysis.late_result import LateResult
from hinter.analysis.working_image import working_size
from hinter.core.frame import Frame
from hinter.core.trace import Trace
from hinter.pipeline.engine_slot import FrameId
from hinter.pipeline.models import Models


class Inferred(NamedTuple):
    frame_id: FrameId | None  # of a new frame. One that came too soon has the last one's serial.
    results: list[LateResult]
    reached: float  # the serial up to which every model has a result
    oldest_awaited: float
    error: Exception | None = None


class Intake:
    def __init__(self, models: Models, trace: Trace) -> None:
        self.models = models
        self.serial = 0
        self._trace = trace
        self._newest: FrameId | None = None
        self._next_s = float("-inf")

    def restart(self) -> None:
        self._newest = None
        self.models.restart()

    def take(self, frame: Frame | None, period_s: float, skips: bool = False) -> Inferred:
        """Frames that come more often than `period_s` are shown, but not looked at.

        One that it `skips` is tracked, but no model gets it.
        """
        frame_id = self._numbered(frame, period_s) if frame else None
        results = []
        error = None
        try:
            if self._newest and not skips:
                for result, spans in self.models.exchange(self._newest):
                    results.append(result)
                    self._trace.extend(spans)
        except Exception as failure:  # the frame is shown all the same
            error = failure
        return Inferred(
            frame_id=frame_id,
            results=results,
            reached=self.models.reached,
            oldest_awaited=self.models.oldest_needed,
            error=error,
        )

    def _numbered(self, frame: Frame, period_s: float) -> FrameId:
        last = self._newest.frame if self._newest else None
        too_soon = period_s and frame.captured_s < self._next_s
        if last and not frame.continues(last):
            self.restart()
        elif last and too_soon and last.intrinsics == frame.intrinsics:
            return FrameId(self.serial, frame)
        self._next_s = max(self._next_s + period_s, frame.captured_s + period_s / 2)
        frame.image_at(working_size(frame))  # before the tracker and the models all start on it
        self.serial += 1
        self._newest = FrameId(self.serial, frame)
        return self._newest
