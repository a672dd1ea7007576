"""Drives the pipeline frame by frame, with nothing dropped."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager

from app.frame import Frame
from app.pipeline.models import Models
from app.pipeline.pipeline import Pipeline
from app.render.shot import Shot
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


def shots(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[Shot]:
    for frame in frames:
        yield from pipeline.step(frame, frame.captured_s)
