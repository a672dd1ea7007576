"""The pass that follows a camera which only turns, and finds the cuts."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.horizon import pitch_from_skyline
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.request import AnalysisRequest
from hinter.analysis.stored import StoredFrame, StoredRotation
from hinter.analysis.working_image import working_image_of
from hinter.clip.clip_analysis import ClipAnalysis, Work
from hinter.clip.networks import CameraPass
from hinter.clip.stretch import SAME_TIME_S, StretchWriter
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import resized
from hinter.core.layers import SKY, WATER

RUN_UP_S = 1.0  # before the stretch at which a stopped pass goes on
FRAME = np.dtype(
    [
        ("time_s", float),
        ("rotation", float, (3, 3)),
        ("lost", bool),
        ("shot", int),  # it rises with each cut
        ("skyline_s", float),  # when the shot first showed a skyline. NaN if it has not yet
    ]
)


@dataclass(frozen=True)
class RotationPass(CameraPass):
    """It tracks just as an export does from the first frame, which therefore need not wait for it.

    It also keeps the masks of each shot's first skyline, so that the guess at the pitch is the
    same wherever playing begins.
    """

    title = "Following the camera's turns"

    def run(self, work: Work) -> None:
        numbers = self.remaining(work)
        before = work.stretch(numbers.start - 1) if numbers.start else None
        rows = _FrameRows(before["frames"][-1] if before else None)
        with (
            self.pipeline() as pipeline,
            work.progress(self.title, work.frame_count(numbers)) as advance,
        ):
            for number, frames in work.in_one_run(numbers, before_s=RUN_UP_S):
                with work.writing(number) as out:
                    for frame in frames:
                        (state,) = pipeline.step(frame, frame.captured_s)
                        if rows.add(state.analysis, out):
                            advance()
                    out.keep(frames=rows.take())

    def read(self, clip: ClipAnalysis, time_s: float, frame: StoredFrame) -> StoredFrame | None:
        if (row := _row_at(clip, self, time_s)) is None:
            return None
        skyline = None
        if not np.isnan(skyline_s := float(row["skyline_s"])):
            if _row_at(clip, self, skyline_s) is None:
                return None
            skyline = _skyline_at(clip, self, skyline_s)
        origin = -1 - int(row["shot"])
        return replace(
            frame, rotation=StoredRotation(row["rotation"], origin, bool(row["lost"]), skyline)
        )


class _FrameRows:
    """Makes a row of each frame's analysis, going on from the last row that is stored."""

    def __init__(self, last: np.ndarray | None) -> None:
        self._last = np.array(
            (-np.inf, np.eye(3), False, 0, np.nan) if last is None else last, FRAME
        )
        self._rows: list[np.ndarray] = []
        self._stored_from_live = np.eye(3)
        self._origin: int | None = None

    def add(self, analysis: FrameAnalysis, out: StretchWriter) -> bool:
        """Returns false in the run-up, which only ties the tracker to what is stored."""
        time_s = analysis.frame.time_s
        is_cut = self._origin not in (None, analysis.track.origin)
        self._origin = analysis.track.origin
        if time_s < self._last["time_s"] + SAME_TIME_S:
            self._stored_from_live = self._last["rotation"] @ analysis.camera.rotation.T
            return False
        row = self._last.copy()
        if is_cut:
            self._stored_from_live = np.eye(3)
            row["shot"] += 1
            row["skyline_s"] = np.nan
        row["time_s"] = time_s
        row["rotation"] = self._stored_from_live @ analysis.camera.rotation
        row["lost"] = analysis.track.lost
        if np.isnan(row["skyline_s"]) and (masks := _skyline_masks(analysis)):
            row["skyline_s"] = time_s
            out.add(time_s, masks)
        self._rows.append(row)
        self._last = row
        return True

    def take(self) -> np.ndarray:
        """Returns the rows since the last call. A stretch with no frame repeats the one before."""
        rows = np.array(self._rows or [self._last], FRAME)
        self._rows = []
        return rows


def _row_at(clip: ClipAnalysis, of: RotationPass, time_s: float) -> np.ndarray | None:
    if not (stretch := clip.stretch(of, clip.number_at(of, time_s))):
        return None
    rows = stretch["frames"]
    return rows[max(int(np.searchsorted(rows["time_s"], time_s + SAME_TIME_S)) - 1, 0)]


def _skyline_masks(analysis: FrameAnalysis) -> dict[str, np.ndarray]:
    """Returns the masks that the pitch is guessed from, or none if the frame has no skyline."""
    found = analysis.layers.latest_results
    lens = analysis.camera.projection
    if SKY not in found or pitch_from_skyline(found[SKY], lens, np.zeros((0, 3))) is None:
        return {}
    size = working_image_of(analysis.frame).size
    return {name: resized(found[name], size) for name in (SKY, WATER) if name in found}


@lru_cache(maxsize=1)
def _skyline_at(clip: ClipAnalysis, of: RotationPass, time_s: float) -> FrameAnalysis:
    """The store holds no pictures, so that frame is decoded again."""
    stretch = clip.stretch(of, clip.number_at(of, time_s))
    row = _row_at(clip, of, time_s)
    assert stretch and row is not None
    with clip.open_source() as source:
        frame = AnalysisRequest(fov_deg=of.fov_deg).with_lens(next(source.frames(time_s)))
    masks = {name: Mask(matte) for name, matte in stretch.mattes_at(time_s).items()}
    camera = Camera(frame.projection, space.pose(row["rotation"]))
    return FrameAnalysis(frame, camera, layers=LayerSet(masks))
