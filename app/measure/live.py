"""One timed run of the live session, drawn offscreen at the source's size."""

import itertools
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import psutil

from app.errors import HinterError
from app.frame import Frame, resized
from app.pipeline.session import Session
from app.render.renderer import Renderer
from app.render.shot import Shot
from app.scene.settings import Settings, SourceSettings
from app.sources.opening import open_source
from app.sources.source import Picture, Source

SIZE = (1280, 720)
IN_FLIGHT = 3
WARM_UP_S = 0.3


def footage(name: str, count: int) -> list[Frame]:
    """The first frames of a source, at the benchmark's size."""
    with open_source(SourceSettings(name=name)) as source:
        played = itertools.islice(source.frames(), count)
        return [replace(frame, image=resized(frame.image, SIZE)) for frame in played]


class Reel(Source):
    """Plays images forth and back. They move by the clock, however often a frame is asked for."""

    name, live = "the benchmark's reel", True

    def __init__(self, images: Sequence[np.ndarray], capped: bool) -> None:
        self._images = [*images, *images[-2:0:-1]]
        self._capped = capped
        self.wanted = threading.Semaphore(IN_FLIGHT)

    def pictures(self, start_s: float) -> Iterator[Picture]:
        first_s = time.monotonic()
        for index in itertools.count():
            if self._capped:
                time.sleep(max(first_s + index / self.rate_hz - time.monotonic(), 0))
            else:
                self.wanted.acquire(timeout=0.05)
            time_s = time.monotonic() - first_s
            # A new view of the array, so that nothing takes it for the frame before.
            yield Picture(self._images[round(time_s * self.rate_hz) % len(self._images)][:], time_s)


@dataclass(frozen=True)
class Rates:
    display_hz: float
    cpu_ms: float  # of the whole process, for each frame drawn
    mask_hz: float
    tracking_hz: float
    peak_mb: float


class _Screen:
    """Stands where the window does: the newest shot wins."""

    def __init__(self, reel: Reel) -> None:
        self._reel = reel
        self._changed = threading.Condition()
        self._shot: Shot | None = None
        self._error: HinterError | None = None
        self._index = -1

    def on_shot(self, shot: Shot) -> None:
        with self._changed:
            self._shot = shot
            self._changed.notify()

    def on_settings(self) -> None:
        pass

    def on_failure(self, part: str, error: HinterError) -> None:
        with self._changed:
            self._error = error
            self._changed.notify()

    def next_shot(self) -> Shot:
        with self._changed:
            self._changed.wait_for(
                lambda: self._error or (self._shot and self._shot.frame.index > self._index)
            )
            if self._error:
                raise self._error
            assert self._shot
            shot = self._shot
        self._reel.wanted.release(shot.frame.index - self._index)
        self._index = shot.frame.index
        return shot


def run_live(reel: Reel, settings: Settings, renderer: Renderer, seconds: float) -> Rates:
    screen = _Screen(reel)
    session = Session(settings, screen, lambda _: reel)
    pipeline = session.pipeline

    def draw_for(span_s: float) -> int:
        end_s, drawn = time.monotonic() + span_s, 0
        while time.monotonic() < end_s:
            renderer.draw(screen.next_shot())
            renderer.context.finish()
            drawn += 1
        return drawn

    def counters() -> np.ndarray:
        return np.array([time.monotonic(), time.process_time(), pipeline.results, pipeline.tracked])

    try:
        session.start()
        session.change({"source.name": reel.name})
        while session.loading or (settings.model.names and not pipeline.results):
            draw_for(0.05)
        draw_for(WARM_UP_S)
        before = counters()
        drawn = peak = 0
        while time.monotonic() < before[0] + seconds:
            drawn += draw_for(0.1)
            peak = max(peak, psutil.Process().memory_info().rss)
        span_s, cpu_s, results, tracked = (counters() - before).tolist()
    finally:
        session.close()
    return Rates(
        drawn / span_s, 1000 * cpu_s / drawn, results / span_s, tracked / span_s, peak / 1e6
    )
