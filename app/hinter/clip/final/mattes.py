"""The pass that mattes every layer, and sharpens depth, at the source's own size."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from hinter.analysis.matting.clean_plates import unlike_the_plates
from hinter.analysis.matting.matte import Matting, matte_of
from hinter.analysis.matting.neighbours import MattedFrame, steadied
from hinter.analysis.matting.sky_gaps import with_gaps
from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.clip.clip_analysis import ClipAnalysis, Pass, Work
from hinter.clip.final import bodies
from hinter.clip.final.coarse import STRETCH_S, VEGETATION, CoarsePass, missing_runs
from hinter.clip.final.depth import FinalDepth
from hinter.clip.final.plates import PlateFinder
from hinter.clip.final.regions import Regions
from hinter.clip.picks.pick_pass import PickPass
from hinter.clip.stereo import StereoPass
from hinter.clip.stretch import SAME_TIME_S
from hinter.core.frame import Frame
from hinter.core.images import as_bytes, resized, size_at_most
from hinter.core.layers import DEPTH, LAYERS, PERSON
from hinter.inference import matting

# How far to each side, in seconds and in frames, the neighbours that steady a frame lie.
COARSE_REACH = (0.07, 2)
MATTE_REACH = (0.045, 1)


@dataclass(frozen=True)
class MattePass(Pass):
    title: ClassVar[str] = "Making final edges"
    version: ClassVar[int] = 2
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
        names = {_kept_as(place): pick.layer for place, pick in enumerate(self.picks)}
        mattes = {names.get(name, name): one for name, one in stretch.mattes_at(time_s).items()}
        return replace(frame, mattes={**frame.mattes, **mattes}, is_final=True)

    def run(self, work: Work) -> None:
        network = matting.load_matting()
        depth = FinalDepth(self.coarse, network)
        plates = self._plate_finder(work)
        runs = list(missing_runs(work))
        with work.progress(self.title, work.frame_count(itertools.chain(*runs))) as advance:
            for run in runs:
                finished = self._finished(work, run, network, depth, plates)
                waiting = next(finished, None)
                for number in run:
                    with work.writing(number) as out:
                        while waiting and work.number_at(waiting[0]) == number:
                            out.add(*waiting)
                            advance()
                            waiting = next(finished, None)

    def _plate_finder(self, work: Work) -> PlateFinder | None:
        coarse = self.coarse
        duration_s = work.source.duration_s
        if (
            coarse.stills
            or work.source.still
            or not (coarse.is_bundled and PERSON in coarse.layers)
        ):
            return None
        return PlateFinder(work.clip, coarse, duration_s) if duration_s else None

    def _finished(
        self,
        work: Work,
        run: range,
        network: Matting,
        depth: FinalDepth,
        plates: PlateFinder | None,
    ) -> Iterator[tuple[float, dict[str, np.ndarray]]]:
        """Gives the time and the mattes of each frame in those stretches."""
        start_s = work.clip.span_s(self, run[0])[0] - SAME_TIME_S
        end_s = work.clip.span_s(self, run[-1])[1] - SAME_TIME_S
        frames = work.source.frames(max(start_s - self.reach_s, 0.0))
        frames = itertools.islice(frames, 1 if work.source.still else None)
        in_reach = itertools.takewhile(lambda frame: frame.time_s < end_s + self.reach_s, frames)
        coarse = (self._coarse(work, frame) for frame in in_reach)
        matted = (
            self._matted(work, own, steadied(own, others), network, depth, plates)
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

    def _matted(
        self,
        work: Work,
        own: MattedFrame,
        coarse: dict[str, np.ndarray],
        network: Matting,
        depth: FinalDepth,
        plates: PlateFinder | None,
    ) -> MattedFrame:
        frame = own.frame
        wanted = self.regions.at(work.number_at(frame.time_s)) if self.regions else None
        for place, pick in enumerate(self.picks):
            if found := pick.read(work.clip, frame.time_s, NOTHING_STORED):
                coarse[_kept_as(place)] = found.mattes[pick.layer] / np.float32(255)
        if plates and (coarse[PERSON] > 0.5).any():
            around = plates.around(frame.time_s)
            coarse[PERSON] = unlike_the_plates(own.rgb, coarse[PERSON], around)
        mattes = {}
        for name, values in coarse.items():
            if name == VEGETATION and name not in self.coarse.layers:
                continue
            if name == DEPTH:
                stored = self.stereo and self.stereo.read(work.clip, frame.time_s, NOTHING_STORED)
                mattes[name] = depth.nearness(
                    own, values, stored.solved if stored else None, wanted
                )
            elif LAYERS.spec(name).is_backdrop:  # The network has learnt what lies in front.
                alpha = 1 - matte_of(network, frame.image, 1 - values, wanted)
                if self.coarse.is_bundled:
                    alpha = with_gaps(frame.image, alpha, values, coarse[VEGETATION])
                mattes[name] = as_bytes(alpha)
            else:
                mattes[name] = as_bytes(matte_of(network, frame.image, values, wanted))
        return replace(own, rgb=frame.image, mattes=mattes)


def _kept_as(place: int) -> str:
    """A pick's name is no part of the key, so its matte is kept by its place."""
    return f"#{place}"
