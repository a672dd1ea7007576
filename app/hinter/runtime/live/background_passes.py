"""Runs the passes over the window's file in child processes, while the picture plays."""

import math
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from hinter.clip import store
from hinter.clip.clip_analysis import ClipAnalysis, Pass
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.progress import Progress
from hinter.runtime.live.child_job import ChildJob
from hinter.runtime.live.status import PassStatus
from hinter.scene.settings import SourceSettings
from hinter.sources.source import Source

POLL_S = 0.2
IDLE_POLL_S = 2.0  # for a stretch that has been found damaged, or deleted
SETTLE_S = 0.4  # before a pass starts, so that a slider on its way starts none
MAX_CHILDREN = 2
NICENESS = 10
FULL_SHARE = 0.8


class WantedPasses(NamedTuple):
    source: Source | None = None
    settings: SourceSettings | None = None  # that it was opened with
    read: tuple[Pass, ...] = ()
    run: tuple[Pass, ...] = ()  # those of them that are worth running now


class _PassJob(NamedTuple):
    clip: ClipAnalysis
    running: Pass
    from_s: float
    to_s: float
    playhead_s: Any  # a number in shared memory
    niceness: int


class BackgroundPasses:
    """Any thread may call it. It calls back on a thread of its own.

    `on_change` says that there is a new `clip`, or that more of it has been written.
    """

    def __init__(
        self, on_change: Callable[[], object], on_error: Callable[[HinterError], object]
    ) -> None:
        self.status: tuple[PassStatus, ...] = ()
        self._on_change = on_change
        self._on_error = on_error
        self._wanted = WantedPasses()
        self._wanted_since_s = 0.0
        self._opened = WantedPasses()
        self._clip: ClipAnalysis | None = None
        self._playhead_s = multiprocessing.get_context("spawn").RawValue("d")
        self._children: dict[Pass, ChildJob] = {}
        self._crowded: set[Pass] = set()  # they filled the store, and would drop each other
        self._stopped: set[Pass] = set()
        self._closed = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._work, name="passes", daemon=True)

    def want(self, wanted: WantedPasses, playhead_s: float) -> ClipAnalysis | None:
        """Returns that source's analysis. It has the earlier passes until the new ones are open."""
        self._playhead_s.value = playhead_s
        if wanted != self._wanted:
            self._wanted_since_s = time.monotonic()
            self._wanted = wanted
            self._wake.set()
        if wanted.read and not (self._thread.ident or self._closed):
            self._thread.start()
        return self._clip if wanted.read and wanted.source is self._opened.source else None

    def stop(self) -> None:
        """The passes that are wanted now stay stopped until `resume`."""
        self._stopped = self._stopped.union(self._wanted.run)
        self._wake.set()

    def resume(self) -> None:
        self._stopped = set()
        self._crowded = set()
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        while not self._closed:
            wanted = self._wanted
            try:
                self._turn(wanted)
            except Exception as error:
                self._stopped = self._stopped.union(wanted.run)
                if wanted.run:
                    self._on_error(as_hinter_error(error))
            is_busy = self._children or any(one.running for one in self.status)
            self._wake.wait(POLL_S if is_busy else IDLE_POLL_S if wanted.run else None)
            self._wake.clear()
        for child in self._children.values():
            child.close()

    def _turn(self, wanted: WantedPasses) -> None:
        if wanted.source is not self._opened.source or wanted.read != self._opened.read:
            self._open(wanted)
        for one, child in list(self._children.items()):
            if one not in wanted.run or one in self._stopped or not child.poll():
                self._end(one)
        if not (clip := self._clip):
            self.status = ()
            return
        before = self.status
        self.status = tuple(self._tend(clip, one) for one in wanted.run)
        if [one.done_s for one in before] != [one.done_s for one in self.status]:
            self._on_change()

    def _open(self, wanted: WantedPasses) -> None:
        if wanted.source is not self._opened.source:
            self._clip = None
            for one in list(self._children):
                self._end(one)
            self.resume()
        self._opened = wanted
        clip = None
        try:
            if wanted.source and wanted.read:
                clip = ClipAnalysis(wanted.source, wanted.read, wanted.settings)
        finally:
            self._clip = clip
            self._on_change()

    def _end(self, one: Pass) -> None:
        child = self._children.pop(one)
        child.close()
        if child.error:
            self._stopped = self._stopped | {one}
            self._on_error(HinterError(child.error))
        elif child.result:
            self._crowded = self._crowded | {one}

    def _tend(self, clip: ClipAnalysis, one: Pass) -> PassStatus:
        """Starts a pass that has work to do, if its turn has come."""
        from_s = 0.0
        to_s = math.inf
        if one in self._crowded or one.at_playhead_only:
            from_s = to_s = self._playhead_s.value
        numbers = range(clip.number_at(one, from_s), clip.number_at(one, to_s) + 1)
        child = self._children.get(one)
        if child and one.at_playhead_only and clip.number_at(one, child.job.from_s) not in numbers:
            self._end(one)
            self._wanted_since_s = time.monotonic()
        has_work = not all(clip.has(one, number) for number in numbers)
        if has_work and self._may_start(one):
            job = _PassJob(clip, one, from_s, to_s, self._playhead_s, NICENESS)
            self._children[one] = ChildJob(_run, job, one.title)
        child = self._children.get(one)
        return PassStatus(
            of=one,
            doing=(child and child.doing) or (*one.needs(), one)[0].title,
            done=child.done if child else 0,
            total=child.total if child else 0,
            done_s=tuple(clip.done_s(one, numbers if one.at_playhead_only else None)),
            running=has_work and not self._is_stopped(one),
            stopped=has_work and self._is_stopped(one),
        )

    def _is_stopped(self, one: Pass) -> bool:
        """A pass would run those that it needs, so it waits with them."""
        return one in self._stopped or any(map(self._is_stopped, one.needs()))

    def _may_start(self, one: Pass) -> bool:
        if self._is_stopped(one) or time.monotonic() < self._wanted_since_s + SETTLE_S:
            return False
        is_under_way = any(other in self._children for other in (one, *one.needs()))
        return not is_under_way and len(self._children) < MAX_CHILDREN


def _run(job: _PassJob, progress: Progress) -> bool:
    """Returns whether the store is full."""
    if hasattr(os, "nice"):  # the picture comes first
        os.nice(job.niceness)
    job.clip.complete(progress, [job.running], job.from_s, job.to_s, lambda: job.playhead_s.value)
    return job.clip.store.size_bytes() > FULL_SHARE * store.MAX_BYTES
