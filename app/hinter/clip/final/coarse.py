"""The pass that keeps what the best networks find, at their own size. It knows no scene."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from hinter.analysis.nearness import inverse_of, ray_lengths
from hinter.clip.clip_analysis import Work
from hinter.clip.final.bodies import with_close_up
from hinter.clip.networks import NetworkPass
from hinter.core.frame import Frame
from hinter.core.images import size_of
from hinter.core.layers import DEPTH, PERSON, SKY
from hinter.inference import catalogue
from hinter.inference.engine import Engine
from hinter.pipeline.pipeline import Pipeline
from hinter.scene.settings import STEPS

STRETCH_S = 0.12  # It is short, since a paused frame waits for the three around it.
HALF_RANGE = 6.2e-5, 6e4  # Less is denormal in half precision, and slow to convert.
VEGETATION = "vegetation"  # a class of the best bundled network


@dataclass(frozen=True)
class CoarsePass(NetworkPass):
    """Its `depth` is one over the depth along the axis, with a median of 1."""

    title: ClassVar[str] = "Finding final masks"
    version: ClassVar[int] = 3
    stretch_s: ClassVar[float] = STRETCH_S

    layers: tuple[str, ...]
    stills: bool = False  # The frames are unrelated.

    @property
    def is_bundled(self) -> bool:
        return self.model.names == (catalogue.BEST_MODEL,)

    @property
    def _asked(self) -> tuple[str, ...]:
        """With the sky comes the class in which its gaps are sought."""
        return (*self.layers, VEGETATION) if SKY in self.layers and self.is_bundled else self.layers

    def run(self, work: Work) -> None:
        runs = list(missing_runs(work))
        with (
            self.pipeline(self._asked, **dict.fromkeys(STEPS, False)) as pipeline,
            work.progress(self.title, work.frame_count(itertools.chain(*runs))) as advance,
        ):
            for run in runs:
                for number, frames in work.in_one_run(run, 0.0):
                    with work.writing(number) as out:
                        for frame in itertools.islice(frames, 1 if work.source.still else None):
                            out.add(frame.time_s, self._found_in(frame, pipeline))
                            advance()

    def _found_in(self, frame: Frame, pipeline: Pipeline) -> dict[str, np.ndarray]:
        if self.stills:
            frame = replace(frame, epoch=-frame.index)
        (state,) = pipeline.step(frame, frame.captured_s)
        raw = state.analysis.layers.raw
        found = {name: raw[name].confidence for name in self._asked if name in raw}
        if PERSON in found and self.is_bundled:
            network = partial(_person_in, pipeline.models.engines[0])
            found[PERSON] = with_close_up(network, frame.image, found[PERSON])
        if DEPTH in found:
            lengths = ray_lengths(state.frame.intrinsics, frame.size, size_of(found[DEPTH]))
            inverse = inverse_of(found[DEPTH]) * lengths
            found[DEPTH] = inverse / typical(inverse)
        return {name: values.clip(*HALF_RANGE).astype(np.float16) for name, values in found.items()}


def _person_in(engine: Engine, rgb: np.ndarray) -> np.ndarray:
    engine.submit(Frame(rgb))
    result = engine.get_result()
    assert result
    return result.layers[PERSON].over_frame()


def typical(inverse_depth: np.ndarray) -> float:
    """Gives the median of all that is not sky."""
    is_near = inverse_depth >= 0.01 * inverse_depth.mean()
    return max(float(np.median(inverse_depth[is_near])), 1e-9)


def missing_runs(work: Work) -> Iterator[range]:
    """Gives each unbroken run of the wanted stretches that are not there."""
    for is_there, run in itertools.groupby(work.wanted, work.has):
        if not is_there:
            numbers = list(run)
            yield range(numbers[0], numbers[-1] + 1)
