"""The pass that mattes every layer, and sharpens depth, at the source's own size."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from hinter.analysis.matting.neighbours import MattedFrame, steadied
from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.clip.clip_analysis import ClipAnalysis, Pass, Work
from hinter.clip.final import bodies
from hinter.clip.final.coarse import STRETCH_S, CoarsePass, missing_runs
from hinter.clip.final.frame_matting import FrameMatting, kept_as
from hinter.clip.final.regions import Regions
from hinter.clip.picks.pick_pass import PickPass
from hinter.clip.stereo import StereoPass
from hinter.clip.stretch import SAME_TIME_S
from hinter.core.frame import Frame
from hinter.core.images import resized, size_at_most
from hinter.core.layers import DEPTH
from hinter.inference import matting

# How far to each side, in seconds and in frames, the neighbours that steady a frame lie.
COARSE_REACH = (0.07, 2)
MATTE_REACH = (0.045, 1)


@dataclass(frozen=True)
class MattePass(Pass):
    title: ClassVar[str] = "Making final edges"
    version: ClassVar[int] = 3
    stretch_s: ClassVar[float] = STRETCH_S
    reach_s: ClassVar[float] = COARSE_REACH[0] + MATTE_REACH[0]
    at_playhead_only: ClassVar[bool] = True

    coarse: CoarsePass
    picks: tuple[PickPass, ...] = ()
    stereo: StereoPass | None = None
    regions: Regions | None = None  # where something virtual lies. With None, it works everywhere

    def weights(self) -> Iterable[Path]:
        return [matting.FILE]

    def needs(self) -> list[Pass]:
        return [self.coarse, *self.picks, *filter(None, [self.stereo])]

    def read(self, clip: ClipAnalysis, time_s: float, frame: StoredFrame) -> StoredFrame | None:
        if not (stretch := clip.stretch(self, clip.number_at(self, time_s))):
            return None
        names = {kept_as(place): pick.layer for place, pick in enumerate(self.picks)}
        mattes = {names.get(name, name): one for name, one in stretch.mattes_at(time_s).items()}
        return replace(frame, mattes={**frame.mattes, **mattes}, is_final=True)

    def run(self, work: Work) -> None:
        frame_matting = FrameMatting(work, self.coarse, self.picks, self.stereo)
        runs = list(missing_runs(work))
        with work.progress(self.title, work.frame_count(itertools.chain(*runs))) as advance:
            for run in runs:
                finished = self._finished(work, run, frame_matting)
                waiting = next(finished, None)
                for number in run:
                    with work.writing(number) as out:
                        while waiting and work.number_at(waiting[0]) == number:
                            out.add(*waiting)
                            advance()
                            waiting = next(finished, None)

    def _finished(
        self, work: Work, run: range, frame_matting: FrameMatting
    ) -> Iterator[tuple[float, dict[str, np.ndarray]]]:
        """Gives the time and the mattes of each frame in those stretches."""
        start_s = work.clip.span_s(self, run[0])[0] - SAME_TIME_S
        end_s = work.clip.span_s(self, run[-1])[1] - SAME_TIME_S
        frames = work.source.frames(max(start_s - self.reach_s, 0.0))
        frames = itertools.islice(frames, 1 if work.source.still else None)
        in_reach = itertools.takewhile(lambda frame: frame.time_s < end_s + self.reach_s, frames)
        coarse = (self._coarse(work, frame) for frame in in_reach)
        matted = (
            frame_matting.matted(own, steadied(own, others), self._wanted(work, own.frame))
            for own, others in self._with_neighbours(coarse, *COARSE_REACH)
            if start_s - MATTE_REACH[0] <= own.frame.time_s < end_s + MATTE_REACH[0]
        )
        for own, others in self._with_neighbours(matted, *MATTE_REACH):
            if work.number_at(own.frame.time_s) in run:
                mattes = steadied(own, others, with_steps=[DEPTH])
                if DEPTH in mattes:
                    mattes[DEPTH] = mattes[DEPTH].astype(np.float16)
                yield own.frame.time_s, mattes

    def _with_neighbours(
        self, frames: Iterable[MattedFrame], reach_s: float, count: int
    ) -> Iterator[tuple[MattedFrame, list[MattedFrame]]]:
        """Gives each frame with up to `count` on each side. Only so many are held at once."""
        count = 0 if self.coarse.stills else count
        around: deque[MattedFrame | None] = deque([None] * count, 2 * count + 1)
        for newest in itertools.chain(frames, [None] * count):
            around.append(newest)
            if len(around) == around.maxlen and (own := around[count]):
                others = [one for one in around if one and one is not own]
                time_s = own.frame.time_s
                yield own, [one for one in others if abs(one.frame.time_s - time_s) <= reach_s]

    def _coarse(self, work: Work, frame: Frame) -> MattedFrame:
        size = size_at_most(frame.size, bodies.PIXELS)
        found = self.coarse.read(work.clip, frame.time_s, NOTHING_STORED) or NOTHING_STORED
        masks = {name: resized(one, size) for name, one in found.mattes.items()}
        return MattedFrame(frame, resized(frame.image, size), masks)

    def _wanted(self, work: Work, frame: Frame) -> np.ndarray | None:
        return self.regions.at(work.number_at(frame.time_s)) if self.regions else None
