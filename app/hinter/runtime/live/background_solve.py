"""Solves the window's file in a child process, while the picture plays."""

import os
import threading
from collections.abc import Callable
from contextlib import closing

from hinter.analysis.camera.trajectory import Trajectory
from hinter.core.errors import HinterError, as_hinter_error
from hinter.runtime.live.child_job import ChildJob
from hinter.runtime.live.status import SolveStatus
from hinter.runtime.offline import track_cache
from hinter.runtime.offline.frames import Progress
from hinter.runtime.offline.solving import solved_track
from hinter.scene.settings import Settings

POLL_S = 0.1
SETTLE_S = 0.4  # before it starts, so that a slider on its way starts no solves
NICENESS = 10


class Solves:
    """Keeps one solve, for the settings in use. `on_end` is called on that solve's thread."""

    def __init__(self, on_end: Callable[[], object]) -> None:
        self._on_end = on_end
        self._current: _Solve | None = None
        self._ending: list[_Solve] = []

    @property
    def status(self) -> SolveStatus | None:
        return solve.status if (solve := self._current) else None

    def track_for(self, settings: Settings, wanted: bool) -> Trajectory | None:
        """The pipeline's thread calls it. It raises once if the solve fails."""
        solve = self._current
        if solve and (solve.key != _key_of(settings) or not (wanted or solve.track)):
            self.forget()
        if wanted and not self._current:
            self._current = _Solve(settings, self._on_end)
        if not (solve := self._current):
            return None
        if error := solve.error:
            solve.error = None
            raise error
        return solve.track

    def cancel(self) -> None:
        """It stays cancelled until it is forgotten."""
        if solve := self._current:
            solve.cancelled.set()

    def forget(self) -> None:
        self.cancel()
        known = filter(None, (*self._ending, self._current))
        self._ending, self._current = [solve for solve in known if solve.thread.is_alive()], None

    def close(self) -> None:
        self.forget()
        for solve in self._ending:
            solve.thread.join()


class _Solve:
    def __init__(self, settings: Settings, on_end: Callable[[], object]) -> None:
        self.key, self.cancelled = _key_of(settings), threading.Event()
        self.track: Trajectory | None = None
        self.error: HinterError | None = None
        self.status: SolveStatus | None = None
        self.thread = threading.Thread(target=self._work, args=(settings, on_end), name="solve")
        self.thread.start()

    def _work(self, settings: Settings, on_end: Callable[[], object]) -> None:
        try:
            cached = track_cache.load(track_cache.entry_for(settings))
            self.track = cached if cached and cached.is_dense else self._solved(settings)
        except Exception as error:
            self.error = as_hinter_error(error)
        self.status = None if self.track else SolveStatus(stopped=True)
        on_end()

    def _solved(self, settings: Settings) -> Trajectory | None:
        self.status = SolveStatus()
        if self.cancelled.wait(SETTLE_S):
            return None
        with closing(ChildJob(_solve, settings, "The solve of the camera's path")) as child:
            while child.poll() and not self.cancelled.wait(POLL_S):
                if child.doing:
                    self.status = SolveStatus(child.doing, child.done, child.total)
        if child.error:
            raise HinterError(child.error)
        return child.result


def _key_of(settings: Settings) -> tuple[object, ...]:
    lens = settings.camera.fov_deg
    return settings.source.name, lens, settings.model.names, settings.tracking.enabled


def _solve(settings: Settings, progress: Progress) -> Trajectory:
    if hasattr(os, "nice"):  # the picture comes first
        os.nice(NICENESS)
    return solved_track(settings, progress)
