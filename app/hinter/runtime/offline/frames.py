"""Drives the pipeline frame by frame, with nothing dropped."""

import itertools
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from hinter.runtime.offline.ahead import ahead
from hinter.runtime.offline.skipping import inferred_with_skips
from hinter.scene.settings import Settings
from hinter.sources.source import Source
from hinter.sources.stream import Stream

T = TypeVar("T")


@contextmanager
def offline_pipeline(
    settings: Settings, lag: int = 0, layers: Collection[str] = ()
) -> Iterator[Pipeline]:
    """Gives a pipeline whose models take exactly `lag` frames. At 0, no mask is late."""
    with closing(Models(settings.model, lag=lag)) as models:
        exact = settings.changed({"occlusion.timing": "live", "model.slow_s": 0})
        with closing(Pipeline(models, exact, layers, real_time=False)) as pipeline:
            yield pipeline


def limited(source: Source, limit: int | None) -> tuple[Iterator[Frame], int | None]:
    """Returns the frames to take, and how many they are if that is known."""
    if source.live and not limit:
        raise HinterError(f"{source.name} never ends: say how much to take with --frames N")
    limit = limit or (1 if source.still else None)
    count = source.count or round((source.duration_s or 0) * source.rate_hz)
    total = min(filter(None, (limit, count)), default=None)
    return itertools.islice(source.frames(), limit), total


def states(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[FrameState]:
    for frame in frames:
        yield from pipeline.step(frame, frame.captured_s)


@contextmanager
def overlapped_states(
    pipeline: Pipeline, frames: Iterable[Frame]
) -> Iterator[Iterator[FrameState]]:
    """Gives each frame's state, with decoding and inference each running ahead on a thread."""
    with (
        ahead(frames, "decoder") as decoded,
        ahead(inferred_with_skips(pipeline, decoded), "inference") as inferred,
    ):
        yield (state for one in inferred for state in pipeline.advance(one, time.monotonic()))


@contextmanager
def kept_if_cut(source: Source, items: Iterable[T]) -> Iterator[Iterator[T]]:
    """What a camera or a stream gave cannot be had again. So an error waits until it is written."""
    errors: list[HinterError] = []

    def until_cut() -> Iterator[T]:
        count = 0
        try:
            for count, item in enumerate(items, 1):  # noqa: B007 (the error tells the count)
                yield item
        except HinterError as error:
            if not (count and (source.live or isinstance(source, Stream))):
                raise
            errors.append(HinterError(f"{error}. The {count} frames up to then are written"))

    yield until_cut()
    if errors:
        raise errors[0]
