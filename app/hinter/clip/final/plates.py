"""Finds clean plates in the seconds around a frame. They are pictures, so none is stored."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from hinter.analysis.matting.clean_plates import CleanPlate, is_mostly_the_same, unlike_the_plates
from hinter.analysis.matting.neighbours import MattedFrame
from hinter.analysis.stored import NOTHING_STORED
from hinter.clip.clip_analysis import ClipAnalysis, Work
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

    @classmethod
    def for_work(cls, work: Work, coarse: CoarsePass) -> Self | None:
        """Gives None unless the bundled network finds people in a video."""
        is_video = not (coarse.stills or work.source.still)
        if is_video and coarse.is_bundled and PERSON in coarse.layers and work.source.duration_s:
            return cls(work.clip, coarse, work.source.duration_s)
        return None

    def corrected(
        self, own: MattedFrame, masks: Mapping[str, np.ndarray]
    ) -> Mapping[str, np.ndarray]:
        """Takes what the plates show to be background off the people among these masks."""
        if not (masks[PERSON] > 0.5).any():
            return masks
        plates = self._around(own.frame.time_s)
        return {**masks, PERSON: unlike_the_plates(own.rgb, masks[PERSON], plates)}

    def _around(self, time_s: float) -> list[CleanPlate]:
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
        return [CleanPlate.of(frame.image, self._person_in(frame)) for frame in frames]

    def _person_in(self, frame: Frame) -> np.ndarray:
        if stored := self._coarse.read(self._clip, frame.time_s, NOTHING_STORED):
            return stored.mattes[PERSON]
        return bodies.with_close_up(self._network, frame.image, self._network(frame.image))

    @cached_property
    def _network(self) -> Callable[[np.ndarray], np.ndarray]:
        model = load_model(catalogue.BEST_MODEL)
        return lambda rgb: model(Frame(rgb)).layers[PERSON].over_frame()
