"""Drives the pipeline frame by frame, with nothing dropped."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager

from app.compose.state import FrameState
from app.core.frame import Frame
from app.runtime.ahead import ahead
from app.runtime.models import Models
from app.runtime.pipeline import Pipeline
from app.scene.settings import Settings


@contextmanager
def offline_pipeline(
    settings: Settings, lag: int = 0, layers: Collection[str] = ()
) -> Iterator[Pipeline]:
    """Live timing on models that take exactly `lag` frames: at 0, each frame has its own mask."""
    with closing(Models(settings.model, lag=lag)) as models:
        exact = settings.changed({"occlusion.timing": "live", "model.slow_s": 0})
        with closing(Pipeline(models, exact, layers, real_time=False)) as pipeline:
            yield pipeline


def states(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[FrameState]:
    for frame in frames:
        yield from pipeline.step(frame, frame.captured_s)


@contextmanager
def overlapped_states(
    pipeline: Pipeline, frames: Iterable[Frame]
) -> Iterator[Iterator[FrameState]]:
    """The same states, with decoding and inference each running ahead on a thread."""
    with (
        ahead(frames, "decoder") as decoded,
        ahead(map(pipeline.infer, decoded), "inference") as inferred,
    ):
        yield (state for one in inferred for state in pipeline.advance(one, time.monotonic()))
