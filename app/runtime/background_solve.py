"""Solves the window's file in a child process, while the picture plays. Any thread may call it."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from app.analysis.travel.camera_track import CameraTrack
from app.runtime import track_cache
from app.runtime.child_job import ChildJob
from app.runtime.offline import Progress
from app.runtime.solving import solved_track
from app.scene.settings import Settings

POLL_S = 0.1
NICENESS = 10


class BackgroundSolve:
    """`on_change` is called when there is a `track` or an `error`."""

    def __init__(self, settings: Settings, on_change: Callable[[], object]) -> None:
        self.key = key_of(settings)
        self.track: CameraTrack | None = None
        self.error: str | None = None
        self.doing = ""
        self.share: float | None = None  # that is done, while it runs
        self._on_change, self._cancelled = on_change, threading.Event()
        self._thread = threading.Thread(target=self._work, args=(settings,), name="solve")
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self.cancel()
        self._thread.join()

    def _work(self, settings: Settings) -> None:
        try:
            self.track = self._cached_or_solved(track_cache.entry_for(settings), settings)
        except Exception as error:
            self.error = str(error)
        self.share = None
        self._on_change()

    def _cached_or_solved(self, entry: Path, settings: Settings) -> CameraTrack | None:
        if (track := track_cache.load(entry)) and track.is_dense:
            return track
        child = ChildJob(_solve, settings, "Solving the camera's path")
        try:
            while child.poll() and not self._cancelled.wait(POLL_S):
                self.doing, self.share = child.doing, min(child.done / max(child.total, 1), 1.0)
        finally:
            child.close()
        self.error = child.error
        return child.result


def key_of(settings: Settings) -> tuple[object, ...]:
    """What a solve depends on."""
    return settings.source.name, settings.camera.fov_deg, settings.model.names


def _solve(settings: Settings, progress: Progress) -> CameraTrack:
    if hasattr(os, "nice"):  # the picture comes first
        os.nice(NICENESS)
    return solved_track(settings, progress)
