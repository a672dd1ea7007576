"""Plays one source in real time on the capture thread, which also opens it."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.threads import let_end
from hinter.core.trace import Trace, TraceSpan
from hinter.sources.source import Source

RETRY_S = 1.0
STALL_S = 1.5
MAX_BEHIND_S = 0.25
BACKLOG = 3  # of a playing file's frames, which wait for a reader that is held up
_serials = itertools.count(1)


class FrameNumber(NamedTuple):
    """Which player a frame came from, and how many that had given before it."""

    player: int
    before: int


class Player:
    """Calls `on_change` when there is a new `frame` or `error`.

    A live source that fails after its first picture is opened again until it returns.
    """

    def __init__(
        self,
        opener: Callable[[], Source],
        on_change: Callable[[], object],
        trace: Trace | None = None,
    ) -> None:
        self.serial = next(_serials)
        self.source: Source | None = None
        self._recent: tuple[Frame, ...] = ()
        self.error: Exception | None = None
        self.loop = True
        self.paused = False
        self.speed = 1.0  # of a file, over its own
        self._opener = opener
        self._on_change = on_change
        self._trace = Trace() if trace is None else trace
        self._commands = threading.Condition()
        self._seek_s: float | None = None
        self._steps = 0  # frames that are still to be given, though it is paused
        self._closed = self._ended = False
        self._given = 0
        self._offsets: dict[int, int] = {}  # by epoch: from a frame's index to its number
        self._changed_s = time.monotonic()
        self._thread = threading.Thread(target=self._work, name="capture", daemon=True)
        self._thread.start()

    @property
    def frame(self) -> Frame | None:
        """The newest."""
        return self._recent[-1] if self._recent else None

    @property
    def stalled(self) -> bool:
        """Whether a live source blocks, or repeats one picture."""
        live = self.source and self.source.live and self.frame and not self.paused
        return bool(live) and time.monotonic() - self._changed_s > STALL_S

    def next_after(self, taken: Frame | None) -> Frame | None:
        """Gives None if that is the newest. Only a playing file's frames wait to be taken."""
        recent = self._recent
        if not recent or recent[-1] is taken:
            return None
        if self.paused or not taken:
            return recent[-1]
        later = recent[recent.index(taken) + 1 :] if taken in recent else recent
        return next(frame for frame in later if frame.epoch == recent[-1].epoch)

    def number_of(self, frame: Frame) -> FrameNumber | None:
        """For a frame of this epoch or the last. Unlike its index, it runs on through a loop."""
        offset = self._offsets.get(frame.epoch)
        return None if offset is None else FrameNumber(self.serial, frame.index + offset)

    def pause(self, paused: bool) -> None:
        with self._commands:
            self.paused = paused
            self._steps = 0
            if self._ended and not paused:
                self._seek_s = 0.0
            self._commands.notify()

    def seek(self, time_s: float) -> None:
        with self._commands:
            self._seek_s = max(time_s, 0.0)
            self._steps = 0
            self._commands.notify()

    def step(self) -> None:
        """Pauses a file, and gives its next frame. Unlike a seek, that begins no new epoch."""
        with self._commands:
            self._steps = self._steps + 1 if self.paused else 0
            self.paused = True
            self._commands.notify()

    def close(self, wait_s: float = 0.0) -> None:
        """A camera's driver may block for ever, so the thread is waited for only briefly."""
        with self._commands:
            self._closed = True
            self._commands.notify()
        let_end(self._thread, wait_s)

    def _work(self) -> None:
        while not self._closed:
            try:
                with self._opener() as self.source:
                    self._play(self.source)
            except Exception as error:
                self.error = error
                self._on_change()
                if not (self.frame and self.source and self.source.live):
                    return
                with self._commands:
                    self._commands.wait_for(lambda: self._closed, RETRY_S)

    def _play(self, source: Source) -> None:
        while not self._closed:
            with self._commands:
                start_s = self._seek_s or 0.0
                self._seek_s = None
                self._ended = False
            if source.live:
                self._relay(source)
                continue
            try:
                self._pace(source, start_s)
            except HinterError as error:
                if not self.frame:
                    raise
                self.error = error
                self.paused = True
            with self._commands:
                if self._seek_s is None and (self.paused or not self.loop):
                    self._ended = self.paused = True
                    self._on_change()
                    self._commands.wait_for(self._interrupted)

    def _relay(self, source: Source) -> None:
        """A pause ends the reading, so that it costs nothing and no old pictures pile up."""
        before = None
        for frame in self._timed(source.frames(self.frame.time_s if self.frame else 0.0)):
            if self._closed:
                return
            if before is None or not _looks_the_same(before, frame.image):
                before = frame.image
                self._changed_s = time.monotonic()
            if self.paused and self.frame:
                break
            self._deliver(frame)
        with self._commands:
            self._commands.wait_for(lambda: self._closed or not self.paused)
        self._changed_s = time.monotonic()

    def _pace(self, source: Source, start_s: float) -> None:
        last: tuple[float, float] | None = None  # a frame's time, and when it was due

        def due_s(time_s: float) -> float:
            return last[1] + (time_s - last[0]) / self.speed if last else time.perf_counter()

        for frame in self._timed(source.frames(start_s)):
            wanted_s = due_s(frame.time_s)
            if last and not self._wait_until(wanted_s):
                return
            now_s = time.perf_counter()
            last = frame.time_s, now_s if now_s > wanted_s + MAX_BEHIND_S else wanted_s
            self._deliver(replace(frame, captured_s=time.monotonic()))
        if last:
            self._wait_until(due_s(source.end_s or last[0] + 1 / source.rate_hz))

    def _timed(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """By CPU time, which leaves out the wait for a camera."""
        started_s = time.thread_time()
        for frame in frames:
            spent_s = time.thread_time() - started_s
            self._trace.append(TraceSpan("capture", time.perf_counter() - spent_s, spent_s))
            yield frame
            started_s = time.thread_time()

    def _wait_until(self, due_s: float) -> bool:
        """Also waits out a pause, or until a step. False if a seek or the end came first."""
        with self._commands:
            self._commands.wait_for(self._interrupted, due_s - time.perf_counter())
            self._commands.wait_for(lambda: self._interrupted() or self._steps or not self.paused)
            if self._steps and not self._interrupted():
                self._steps -= 1
            return not self._interrupted()

    def _interrupted(self) -> bool:
        return self._closed or self._seek_s is not None

    def _deliver(self, frame: Frame) -> None:
        if frame.epoch not in self._offsets:
            last = list(self._offsets.items())[-1:]
            self._offsets = dict([*last, (frame.epoch, self._given - frame.index)])
        self._given += 1
        is_live = self.source and self.source.live
        self._recent = (frame,) if is_live else (*self._recent, frame)[-BACKLOG:]
        self.error = None
        self._on_change()


def _looks_the_same(first: np.ndarray, second: np.ndarray) -> bool:
    """By a few pixels, which mostly settle it, and then by many."""
    return all(np.array_equal(first[::step, ::step], second[::step, ::step]) for step in (63, 7))
