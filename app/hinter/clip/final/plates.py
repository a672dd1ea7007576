"""Finds clean plates in the seconds around a frame. They are pictures, so none is stored."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from hinter.analysis.matting.clean_plates import CleanPlate, is_mostly_the_same
from hinter.analysis.stored import NOTHING_STORED
from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.final import bodies
from hinter.clip.final.coarse import CoarsePass
from hinter.core.frame import Frame
from hinter.core.images import size_at_most
from hinter.core.layers import PERSON
from hinter.inference import catalogue
from hinter.inference.loading import load_model

SPAN_S = 6.0
COUNT = 6  # in each span


class PlateFinder:
    """The file is cut into fixed spans, so plates come from the same frames in any export."""

    def __init__(self, clip: ClipAnalysis, coarse: CoarsePass, duration_s: float) -> None:
        self._clip = clip
        self._coarse = coarse
        self._duration_s = duration_s
        self._start_s: float | None = None
        self._plates: list[CleanPlate] = []

    def around(self, time_s: float) -> list[CleanPlate]:
        start_s = max(min(time_s // SPAN_S * SPAN_S, self._duration_s - SPAN_S), 0.0)
        if start_s != self._start_s:
            self._start_s = start_s
            self._plates = self._found_in(list(self._sampled(start_s)))
        return self._plates

    def _sampled(self, start_s: float) -> Iterator[Frame]:
        """Gives frames at even steps, at the size of the coarse masks."""
        step_s = min(SPAN_S, self._duration_s) / COUNT
        with self._clip.open_source() as source:
            by_step = itertools.groupby(
                source.frames(start_s), lambda frame: max((frame.time_s - start_s) // step_s, 0)
            )
            for _, frames in itertools.islice(by_step, COUNT):
                frame = next(frames)
                yield replace(frame, image=frame.image_at(size_at_most(frame.size, bodies.PIXELS)))

    def _found_in(self, frames: list[Frame]) -> list[CleanPlate]:
        """If the camera moves all the time, no plate would fit, and the network is spared.

        `fast` would not do: a hand that it misses in a plate would be cut off wherever it rests.
        """
        pairs = itertools.pairwise(frame.image for frame in frames)
        if not any(is_mostly_the_same(*pair) for pair in pairs):
            return []
        model = cache(partial(load_model, catalogue.BEST_MODEL))

        def person_in(frame: Frame) -> np.ndarray:
            if stored := self._coarse.read(self._clip, frame.time_s, NOTHING_STORED):
                return stored.mattes[PERSON]
            return model()(frame).layers[PERSON].over_frame()

        return [CleanPlate.of(frame.image, person_in(frame)) for frame in frames]
