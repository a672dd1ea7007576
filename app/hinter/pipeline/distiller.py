"""Runs a student beside a slow model, so that its layers have a fresh mask on every frame."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hinter.analysis.late_result import LateResult
from hinter.core.instance import Layer
from hinter.inference.distillation.student import Student, can_be_learnt
from hinter.pipeline.engine_slot import FrameId

# A model is slow once two results in a row are this many frames late, or one is twice as late.
# It keeps up again once one is less late than the second number.
SLOW_FRAMES, KEEPS_UP_FRAMES = 5, 4
BUSY_SHARE = 1 / 3  # of the time, at most, for which a student's thread works on live frames


class _Result(NamedTuple):
    frame_id: FrameId
    late: LateResult


class Distiller:
    """Stands between one engine and the analyzer. It does nothing while that engine keeps up.

    If `threaded`, the student works on a thread of its own, on as many frames as it has time for.
    With a `lag`, the engine's lateness is known in advance.
    """

    def __init__(self, threaded: bool, lag: int, on_result: Callable[[], object]) -> None:
        self._worker = ThreadPoolExecutor(1, "student") if threaded else None
        self._lag = lag
        self._on_result = on_result
        self._is_slow = lag >= SLOW_FRAMES
        self._was_late = False
        self._course: _Course | None = None
        self._last: _Result | None = None

    @property
    def oldest_needed(self) -> float:
        """The teacher's last result is carried from its own frame if the teaching stops."""
        return self._last.frame_id.serial if self._course and self._last else np.inf

    def restart(self) -> None:
        """Forgets all that was learnt, since another epoch begins."""
        if self._course:
            self._course.cancel()
        self._course = self._last = None

    def close(self, wait: bool = True) -> None:
        if self._worker:
            self._worker.shutdown(wait, cancel_futures=True)

    def receive(self, late: LateResult, frame_id: FrameId, newest: FrameId) -> LateResult:
        """Takes the teacher's result, and marks the layers for which a fresher mask will come."""
        self._last = _Result(frame_id, late)
        frames = _frames_between(frame_id, newest)
        if not self._lag:
            is_late = frames >= SLOW_FRAMES
            self._is_slow = frames >= KEEPS_UP_FRAMES and (
                self._is_slow or (is_late and self._was_late)
            )
            self._was_late = is_late
        if not (self._course and self._is_slow):
            return late
        self._course.learn(self._last)
        return late._replace(superseded=frozenset(self._course.taught)) if frames else late

    def exchange(
        self, newest: FrameId, awaited: FrameId | None, layers: Collection[str], every: int
    ) -> Iterator[LateResult]:
        """Shows the student the newest frame, and gives its masks of `layers` that are ready.

        `awaited` is the frame in the teacher's hands.
        """
        if awaited and _frames_between(awaited, newest) >= 2 * SLOW_FRAMES:
            self._is_slow = True
        if self._course and not (self._is_slow and self._course.layers == set(layers)):
            yield from self._stop()
        if not (self._is_slow and layers):
            return
        if not self._course:
            self._course = _Course(layers, self._worker, self._on_result)
            if self._last:
                self._course.learn(self._last)
        if awaited:
            self._course.watch(awaited)
        self._course.offer(newest, every)
        try:
            yield from self._course.collect()
        except Exception:
            self.restart()
            raise

    def _stop(self) -> Iterator[LateResult]:
        """Gives the teacher's last result again, to be carried in place of the student's masks."""
        assert self._course
        self._course.cancel()
        taught = self._course.taught
        self._course = None
        if self._last and taught:
            late = self._last.late
            layers = {name: layer for name, layer in late.layers.items() if name in taught}
            yield LateResult(late.serial, late.captured_s, layers, image=late.image)


class _Course:
    """One student's queue of work. Its tasks run in order, and only they touch the student."""

    def __init__(
        self,
        layers: Collection[str],
        worker: ThreadPoolExecutor | None,
        on_result: Callable[[], object],
    ) -> None:
        self.layers = set(layers)
        self.taught: set[str] = set()  # those of which the teacher's last mask can be learnt
        self._worker = worker
        self._on_result = on_result
        self._tasks: deque[Future[list[LateResult]]] = deque()
        self._seen: FrameId | None = None
        self._watched: int | None = None
        self._taught_at = self._given_at = -1
        self._has_news = False  # It has learnt since it last gave masks.
        self._rests_until_s = 0.0

    @cached_property
    def _student(self) -> Student:
        return Student()

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def watch(self, frame_id: FrameId) -> None:
        """The student sees every frame that the teacher is given, however busy it is."""
        if frame_id.serial != self._watched:
            self._watched = frame_id.serial
            self._show(frame_id, is_teachers=True)

    def learn(self, result: _Result) -> None:
        self.watch(result.frame_id)
        given = result.late.layers
        masks = {name: given[name].over_frame() for name in self.layers & given.keys()}
        masks = {name: mask for name, mask in masks.items() if can_be_learnt(mask)}
        self.taught = set(masks)
        self._taught_at = result.frame_id.serial
        self._has_news = True

        def task() -> list[LateResult]:
            self._student.learn(masks)
            return []

        self._run(task)

    def offer(self, newest: FrameId, every: int) -> None:
        seen = self._seen
        is_due = not seen or _frames_between(seen, newest) >= every
        is_busy = any(not task.done() for task in self._tasks)
        is_resting = self._worker and time.monotonic() < self._rests_until_s
        if self._has_news or (is_due and not is_busy and not is_resting):
            self._show(newest, is_teachers=False)

    def collect(self) -> Iterator[LateResult]:
        """Masks are dropped that would take the place of a better one from the teacher itself."""
        while self._tasks and self._tasks[0].done():
            for late in self._tasks.popleft().result():
                is_newest = late.serial > self._taught_at and late.serial >= self._given_at
                if is_newest and late.layers.keys() <= self.taught:
                    self._given_at = late.serial
                    yield late

    def _show(self, frame_id: FrameId, is_teachers: bool) -> None:
        serial, frame = self._seen = frame_id
        had_news = self._has_news

        def task() -> list[LateResult]:
            started_s = time.monotonic()
            masks = self._student.see(serial, frame.image, is_teachers)
            self._rests_until_s = started_s + (time.monotonic() - started_s) / BUSY_SHARE
            return [
                LateResult(
                    serial, frame.captured_s, {name: Layer(mask)}, image=frame.image, taught_at=at
                )
                for name, (mask, at) in masks.items()
            ]

        self._has_news = False
        self._run(task)
        if self._worker and had_news:  # else the next frame collects it, and nothing is woken
            self._tasks[-1].add_done_callback(lambda _: self._on_result())

    def _run(self, task: Callable[[], list[LateResult]]) -> None:
        if self._worker:
            self._tasks.append(self._worker.submit(task))
        else:
            done: Future[list[LateResult]] = Future()
            done.set_result(task())
            self._tasks.append(done)


def _frames_between(earlier: FrameId, later: FrameId) -> int:
    """A photo comes again and again, but is never late."""
    return 0 if earlier.frame.image is later.frame.image else later.serial - earlier.serial
