"""One timed run of the live session, drawn offscreen at the source's size."""

import itertools
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from hinter.core.errors import HinterError
from hinter.measure.footage import RATE_HZ, forth_and_back
from hinter.output.video.recorder import Recorder
from hinter.render.renderer import UPLOAD_S, Renderer
from hinter.runtime.live.session import Session
from hinter.runtime.live.status import Update
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.source import Source, TimedImage

IN_FLIGHT = 3
WARM_UP_S = 0.3


class Reel(Source):
    """Plays images forth and back. They move by the clock, however often a frame is asked for."""

    name, live = "the benchmark's reel", True

    def __init__(self, images: Sequence[np.ndarray], capped: bool) -> None:
        self._images = forth_and_back(images)
        self._capped = capped
        self.wanted = threading.Semaphore(IN_FLIGHT)

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        first_s = time.perf_counter()
        for index in itertools.count():
            if self._capped:
                time.sleep(max(first_s + index / self.rate_hz - time.perf_counter(), 0))
            else:
                self.wanted.acquire(timeout=0.05)
            time_s = time.perf_counter() - first_s
            image = self._images[round(time_s * self.rate_hz) % len(self._images)]
            # A camera's frames each take memory of their own. Uncapped, copying would be timed
            # too, so a new view of the array only keeps it from being taken for the last.
            yield TimedImage(image.copy() if self._capped else image[:], time_s)


@dataclass(frozen=True)
class Rates:
    display_hz: float
    cpu_ms: float  # of the whole process, for each frame drawn
    mask_hz: float
    tracking_hz: float
    peak_mb: float
    recorded_hz: float
    frame_ms: tuple[float, ...]  # the median, the 95th and the 99th percentile, and the longest
    # 95th percentiles, from a capture to the end of the drawing, in frames of the source.
    latency_frames: float
    mask_age_frames: float


class _Screen:
    """Stands where the window does: the newest update wins."""

    def __init__(self, reel: Reel) -> None:
        self._reel = reel
        self._changed = threading.Condition()
        self._update: Update | None = None
        self._error: HinterError | None = None
        self._index = -1

    def on_update(self, update: Update) -> None:
        with self._changed:
            self._update = update
            self._changed.notify()

    def on_settings(self) -> None:
        pass

    def on_failure(self, part: str, error: HinterError) -> None:
        with self._changed:
            self._error = error
            self._changed.notify()

    def next_update(self) -> Update:
        with self._changed:
            self._changed.wait_for(
                lambda: (
                    self._error or (self._update and self._update.state.frame.index > self._index)
                )
            )
            if self._error:
                raise self._error
            assert self._update
            update = self._update
        self._reel.wanted.release(update.state.frame.index - self._index)
        self._index = update.state.frame.index
        return update


class _Run:
    def __init__(self, screen: _Screen, renderer: Renderer) -> None:
        self.recorder: Recorder | None = None
        self.drawn: list[tuple[float, float, float]] = []  # when, the delay, and the mask's age
        self.whole = False
        self._screen = screen
        self._renderer = renderer
        self._record_at_s = 0.0

    def draw_for(self, span_s: float) -> None:
        end_s = time.perf_counter() + span_s
        while (now_s := time.perf_counter()) < end_s:
            update = self._screen.next_update()
            self.whole = (
                self._renderer.draw(update.packet, upload_s=UPLOAD_S)
                and not update.state.assets.pending
            )
            self._renderer.context.finish()
            if self.recorder and now_s >= self._record_at_s:
                self._record_at_s = max(self._record_at_s, now_s - 1 / RATE_HZ) + 1 / RATE_HZ
                receiver = partial(self.recorder.add, time_s=update.state.frame.captured_s)
                self._renderer.read_later((0, 0, *update.state.frame.size), receiver)
            delay_s = time.monotonic() - update.state.frame.captured_s
            self.drawn.append(
                (time.perf_counter(), delay_s, delay_s + (update.state.analysis.layers.age_s or 0))
            )


def run_live(
    reel: Reel,
    settings: Settings,
    renderer: Renderer,
    seconds: float,
    scene: Scene | None = None,
    recording: bool = False,
    at_the_start: Callable[[Session], object] = lambda session: None,
) -> Rates:
    screen = _Screen(reel)
    session, run = Session(settings, screen, lambda _: reel), _Run(screen, renderer)

    def counters() -> np.ndarray:
        written, pipeline = run.recorder.written if run.recorder else 0, session.status.pipeline
        return np.array(
            [time.perf_counter(), time.process_time(), pipeline.results, pipeline.tracked, written]
        )

    with ExitStack() as stack:
        stack.callback(session.close)
        session.start()
        session.change({"source.name": reel.name}, scene)
        awaited = 1 if settings.model.names else 0
        while session.status.loading or session.status.pipeline.results < awaited or not run.whole:
            run.draw_for(0.05)
        if recording:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            run.recorder = recorder = Recorder(Path(folder, "take.mp4"), RATE_HZ)
            stack.callback(lambda: recorder.stop(time.monotonic()))
            stack.callback(renderer.readback.drain)
        run.draw_for(WARM_UP_S)
        before, peak, run.drawn = counters(), 0, run.drawn[-1:]
        at_the_start(session)
        while time.perf_counter() < before[0] + seconds or not run.whole:
            run.draw_for(0.1)
            peak = max(peak, psutil.Process().memory_info().rss)
        span_s, cpu_s, results, tracked, written = (counters() - before).tolist()
    ends_s, *ages_s = np.transpose(run.drawn)
    drawn = len(ends_s) - 1
    return Rates(
        drawn / span_s,
        1000 * cpu_s / drawn,
        results / span_s,
        tracked / span_s,
        peak / 1e6,
        written / span_s,
        tuple(np.percentile(1000 * np.diff(ends_s), (50, 95, 99, 100)).tolist()),
        *(RATE_HZ * np.percentile(ages_s, 95, axis=1)).tolist(),
    )
