"""The pass that solves a travelling camera's path, in stretches that are joined end to end."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior, depth_prior_of
from hinter.analysis.camera.joining import joined
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.pose_estimate import GivenTilt
from hinter.analysis.camera.solve import DepthPriorSource, solve
from hinter.analysis.camera.trajectory import SolvedShot, Trajectory
from hinter.analysis.request import AnalysisRequest
from hinter.clip.clip_analysis import ClipAnalysis, Work
from hinter.clip.networks import CameraPass
from hinter.clip.stretch import SAME_TIME_S, Stretch, StretchWriter
from hinter.core.camera import Camera, Projection
from hinter.core.frame import Frame
from hinter.pipeline.requests import FOR_TRAVEL, given_tilt
from hinter.scene.settings import Settings

OVERLAP_S = 1.0  # that a stretch shares with the one before, to be joined by


@dataclass(frozen=True)
class SolvePass(CameraPass):
    frames: int | None = None  # with a number, only the file's first frames are solved
    steep_tilt: GivenTilt | None = None
    finds_distortion: bool = True
    title = "Solving the camera's path"
    stretch_s = 120.0

    @classmethod
    def of(cls, settings: Settings, **fields: Any) -> Self:
        tilt = given_tilt(settings)
        return super().of(
            settings,
            steep_tilt=tilt and tilt.if_steep,
            finds_distortion=settings.tracking.distortion,
            **fields,
        )

    def run(self, work: Work) -> None:
        with self.depth_priors() as priors:
            for number in self.remaining(work):
                before = work.stretch(number - 1) if number else None
                earlier = trajectory_in(before) if before else None
                fov_deg = self.fov_deg or (earlier.found_fov_deg if earlier else None)
                finds_lens = not (number or fov_deg or work.source.tags.fov_deg)
                distortion = earlier.distortion if earlier else 0.0
                lens = AnalysisRequest(fov_deg=fov_deg, distortion=distortion)
                frames = partial(self._frames, work, number, lens)
                finds_distortion = self.finds_distortion and not number
                later = solve(frames, priors, finds_lens, self._up_after(before), finds_distortion)
                shot_ids = list(range(len(later.shots)))
                if before and earlier:
                    later = replace(joined(earlier, later), found_fov_deg=earlier.found_fov_deg)
                    shot_ids = _shot_ids(before, later)
                with work.writing(number) as out:
                    out.keep(shot_ids=shot_ids)
                    _write(later, out)

    @contextmanager
    def depth_priors(self) -> Iterator[DepthPriorSource]:
        """Gives what the networks say of any one frame, by itself."""
        epochs = itertools.count()
        alone = {"carry": False, "panorama": False, "extend": False, "steady": False}
        with self.pipeline(FOR_TRAVEL, **alone) as pipeline:
            pipeline.require_depth()

            def prior_of(frame: Frame) -> DepthPrior | None:
                (state,) = pipeline.step(replace(frame, epoch=next(epochs)), frame.captured_s)
                depth = state.analysis.depth
                return depth_prior_of(depth, state.analysis.layers) if depth else None

            yield prior_of

    def _up_after(self, before: Stretch | None) -> np.ndarray | None:
        """Returns the given up in the axes of a stretch's first camera, until the first cut."""
        if not self.steep_tilt or (before and before["shot_ids"].any()):
            return None
        if not before:
            return self.steep_tilt.up()
        earlier = trajectory_in(before)
        first = earlier.poses[earlier.frame_at(earlier.times_s[-1] - OVERLAP_S)]
        return self.steep_tilt.up() @ first[:3, :3]

    def _frames(self, work: Work, number: int, lens: AnalysisRequest) -> Iterator[Frame]:
        total = min(filter(None, (work.frame_count([number]), self.frames)), default=None)
        with work.progress(self.title, total) as advance:
            for frame in work.frames(number, before_s=OVERLAP_S):
                yield lens.with_lens(frame)
                advance()
                if self.frames and frame.index + 1 >= self.frames:
                    return


def _shot_ids(before: Stretch, later: Trajectory) -> list[int]:
    """Numbers a stretch's shots through the whole file: one that the last stretch saw goes on."""
    earlier = trajectory_in(before)
    new_ids = itertools.count(int(before["shot_ids"].max()) + 1)
    ids = []
    for shot in range(len(later.shots)):
        start_s = later.times_s[np.argmax(later.shot_of == shot)]
        if start_s < earlier.times_s[-1] + SAME_TIME_S:
            ids.append(int(before["shot_ids"][earlier.shot_of[earlier.frame_at(start_s)]]))
        else:
            ids.append(next(new_ids))
    return ids


def _write(trajectory: Trajectory, out: StretchWriter) -> None:
    views = [view for shot in trajectory.shots for view in shot.views]
    out.keep(
        times_s=trajectory.times_s,
        poses=trajectory.poses,
        shot_of=trajectory.shot_of,
        lost=trajectory.lost,
        up=trajectory.up,
        found_fov_deg=trajectory.found_fov_deg or 0.0,
        distortion=trajectory.distortion,
        zooms=trajectory.zooms,
        shots=[(len(shot.views), shot.by_eye_height, shot.travels) for shot in trajectory.shots],
        view_times_s=[view.time_s for view in views],
        view_poses=[view.camera.world_from_camera for view in views],
        lenses=[view.camera.projection.pixel_from_ray for view in views],
        size=views[0].camera.projection.size,
        inverse=[view.prior.inverse for view in views],
        static=[view.prior.static for view in views],
        counts=[len(view.points) for view in views],
        points=np.concatenate([view.points for view in views]),
        triangulated=np.concatenate([view.triangulated for view in views]),
    )


@lru_cache(maxsize=2)
def trajectory_in(stretch: Stretch) -> Trajectory:
    size = tuple(stretch["size"].tolist())
    starts = np.cumsum(stretch["counts"])[:-1]
    distortion = float(stretch["distortion"])
    lenses = (Projection(matrix, size, distortion=distortion) for matrix in stretch["lenses"])
    views = map(
        KeyframeView,
        stretch["view_times_s"].tolist(),
        map(Camera, lenses, stretch["view_poses"]),
        map(DepthPrior, stretch["inverse"], stretch["static"]),
        np.split(stretch["points"], starts),
        np.split(stretch["triangulated"], starts),
    )
    shots = [
        SolvedShot(list(itertools.islice(views, count)), bool(by_eye_height), bool(travels))
        for count, by_eye_height, travels in stretch["shots"].tolist()
    ]
    return Trajectory(
        times_s=stretch["times_s"],
        poses=stretch["poses"],
        shot_of=stretch["shot_of"],
        lost=stretch["lost"],
        shots=shots,
        up=stretch["up"],
        found_fov_deg=float(stretch["found_fov_deg"]) or None,
        distortion=distortion,
        zooms=bool(stretch["zooms"]),
    )


def whole_trajectory(clip: ClipAnalysis, of: SolvePass) -> Trajectory:
    """Returns the path from the first frame as far as it is solved.

    A shot has only the keyframes of the stretch in which it begins.
    """
    stretches = (clip.stretch(of, number) for number in range(clip.count(of)))
    columns: dict[str, list[np.ndarray]] = {"times_s": [], "poses": [], "shot_of": [], "lost": []}
    shots: dict[int, SolvedShot] = {}
    first = None
    zooms = False
    last_s = -np.inf
    for stretch in itertools.takewhile(bool, stretches):
        assert stretch
        part = trajectory_in(stretch)
        part = replace(part, shot_of=stretch["shot_ids"][part.shot_of])
        for name, column in columns.items():
            column.append(getattr(part, name)[part.times_s > last_s + SAME_TIME_S])
        for shot_id, shot in zip(stretch["shot_ids"].tolist(), part.shots, strict=True):
            shots.setdefault(shot_id, shot)
        first = first or part
        zooms |= part.zooms
        last_s = part.times_s[-1]
    assert first
    whole: dict[str, Any] = {name: np.concatenate(column) for name, column in columns.items()}
    return replace(first, shots=list(shots.values()), zooms=zooms, **whole)
