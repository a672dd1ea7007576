"""Solves a file whole: it tracks every frame, refines the map, and then locates each frame again.

A long file is settled a stretch at a time: time grows with its length, and memory with the map.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.slam import solvers
from hinter.analysis.camera.slam.adjustment import THOROUGH, adjust, fit_lens
from hinter.analysis.camera.slam.levelling import SolvedShot, levelled_track
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.slam.point_map import Keyframe
from hinter.analysis.camera.slam.tracker import MIN_TRIANGULATED, Found, TravelTracker
from hinter.analysis.camera.trajectory import Trajectory
from hinter.analysis.motion.keyframe import StaticMask
from hinter.analysis.motion.motion import Motion, MotionTracker
from hinter.analysis.working_image import working_image_of
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area

STRETCH, OVERLAP = 60, 15  # keyframes that are settled together; those that stay open
MAX_OPEN_FRAMES = 3000
LENS_AT = (6, 14, 30)  # keyframes, at which an unknown lens is fitted again
LENS_TURN_DEG = 6.0  # without a turn, a longer lens and a deeper scene look the same
TRAVEL_PX = 4.0  # the least parallax of a shot that travels
LOOK_EVERY = 15  # frames, at which the rotation tracker learns where sky and people are
KEPT_PIXELS = 64 * 36  # of a keyframe's depth
DepthPriorSource = Callable[[Frame], DepthPrior | None]


class _Open(NamedTuple):
    """A frame that waits for its map to settle."""

    number: int
    keyframe: Keyframe
    keyframe_from_camera: np.ndarray
    ids: np.ndarray
    pixels: np.ndarray


@dataclass
class _Shot:
    mapper: Mapper
    open_frames: list[_Open] = field(default_factory=list)
    views: list[KeyframeView] = field(default_factory=list)  # of its settled keyframes


def solve(
    frames: Callable[[], Iterable[Frame]], prior: DepthPriorSource, finds_lens: bool
) -> Trajectory:
    """`frames` plays the file from its start. `look` must give depth."""
    solver = _Solver(prior, finds_lens, may_travel=True)
    track = solver.run(frames())
    if solver.has_travelled and not any(shot.travels for shot in track.shots):
        return _Solver(prior, False, may_travel=False).run(frames())  # it was the wrong lens
    return track


class _Solver:
    def __init__(self, prior: DepthPriorSource, finds_lens: bool, may_travel: bool) -> None:
        self.has_travelled = False
        self._look, self._finds_lens = prior, finds_lens
        self._tracker, self._turning = TravelTracker(may_travel=may_travel), MotionTracker()
        self._shots: dict[Mapper, _Shot] = {}
        self._times_s: list[float] = []
        self._poses: list[np.ndarray] = []
        self._shot_of: list[Mapper] = []
        self._lost: list[bool] = []
        self._found_lens = False

    def run(self, frames: Iterable[Frame]) -> Trajectory:
        size = None
        for frame in frames:
            size = size or frame.size
            frame = (
                frame if frame.size == size else replace(frame, image=resized(frame.image, size))
            )
            prior = cache(partial(self._look, frame))
            self._note(self._tracker.update(frame, partial(self._motion, frame, prior), prior))
        for shot in self._shots.values():
            self._settle(shot, kept_open=0)
        solved = [_finished(shot) for shot in self._shots.values()]
        numbers = {mapper: number for number, mapper in enumerate(self._shots)}
        track = levelled_track(
            np.array(self._times_s),
            np.array(self._poses),
            np.array([numbers[mapper] for mapper in self._shot_of]),
            np.array(self._lost),
            solved,
        )
        lens = next(reversed(self._shots)).lens
        fov_deg = math.degrees(2 * math.atan(lens.size[0] / 2 / lens.focal_px))
        return replace(
            track, found_fov_deg=fov_deg if self._found_lens else None, zooms=self._tracker.zoomed
        )

    def _motion(self, frame: Frame, prior: Callable[[], DepthPrior | None]) -> Motion:
        working = working_image_of(frame)
        motion = self._turning.track(working, with_flow=False)
        if len(self._poses) % LOOK_EVERY == 0 and not motion.lost and (looked := prior()):
            land, with_sky = (
                cv2.resize(mask, working.size, interpolation=cv2.INTER_NEAREST)
                for mask in (looked.static, looked.static | (looked.inverse == 0))
            )
            self._turning.learn(
                StaticMask(cv2.erode(land, np.ones((3, 3))), motion.rotation, with_sky)
            )
        return motion

    def _note(self, found: Found) -> None:
        assert found.shot and found.keyframe
        mapper, seen = found.shot, found.seen
        if mapper not in self._shots:
            self._shots[mapper] = _Shot(mapper)
            self._settle_forgotten()
        if self._shot_of and mapper is not self._shot_of[-1]:
            self._turning = MotionTracker()
        shot, index = self._shots[mapper], len(self._poses)
        self.has_travelled |= mapper.travels
        self._times_s.append(seen.time_s)
        self._poses.append(seen.camera.world_from_camera)
        self._shot_of.append(mapper)
        self._lost.append(found.lost)
        if not found.lost:
            sighted = seen.ids.astype(np.int32), seen.pixels.astype(np.float32)
            shot.open_frames.append(
                _Open(index, found.keyframe, found.keyframe_from_camera, *sighted)
            )
        keyframes = mapper.map.keyframes
        is_new = found.keyframe.time_s == seen.time_s
        if is_new and len(keyframes) in LENS_AT and self._may_find_lens(shot):
            self._refine(shot)
            self._tracker.remapped()
        if is_new and len(self._unsettled(shot)) >= STRETCH + OVERLAP:
            self._settle(shot, OVERLAP)
            self._tracker.remapped()
        elif len(shot.open_frames) > MAX_OPEN_FRAMES:  # the camera rests
            self._locate(shot, shot.open_frames)
            shot.open_frames = []

    def _settle_forgotten(self) -> None:
        """A shot that the tracker no longer looks for gives up its map."""
        for mapper, shot in self._shots.items():
            if mapper.map.keyframes and not self._tracker.remembers(mapper):
                self._settle(shot, kept_open=0)
                mapper.forget()

    def _unsettled(self, shot: _Shot) -> list[Keyframe]:
        return [k for k in shot.mapper.map.keyframes if not k.settled]

    def _may_find_lens(self, shot: _Shot) -> bool:
        """Only until something has been settled with it."""
        first, *others = (keyframe.pose[:3, :3] for keyframe in shot.mapper.map.keyframes)
        turned_deg = max((space.angle_between_deg(first, other) for other in others), default=0)
        is_open = self._finds_lens and len(self._shots) == 1 and not shot.views
        return is_open and shot.mapper.travels and turned_deg > LENS_TURN_DEG

    def _refine(self, shot: _Shot) -> None:
        mapper, unsettled = shot.mapper, self._unsettled(shot)
        if self._may_find_lens(shot):
            lens = fit_lens(mapper.map, mapper.lens, unsettled)
            self._found_lens |= lens is not mapper.lens
            mapper.lens = lens
        adjust(mapper.map, mapper.lens, unsettled, THOROUGH)
        mapper.publish(len(mapper.map.keyframes))

    def _settle(self, shot: _Shot, kept_open: int) -> None:
        if not (unsettled := self._unsettled(shot)):
            return
        if shot.mapper.travels:
            self._refine(shot)
        done = unsettled[: len(unsettled) - kept_open]
        self._locate(shot, [one for one in shot.open_frames if one.keyframe in done])
        shot.open_frames = [one for one in shot.open_frames if one.keyframe not in done]
        for keyframe in done:
            keyframe.settled = True
            shot.views.append(_small(shot.mapper.view(keyframe)))

    def _locate(self, shot: _Shot, frames: list[_Open]) -> None:
        """With no travel, a frame keeps the rotation tracker's pose."""
        known = shot.mapper.map
        for index, keyframe, keyframe_from_camera, ids, pixels in frames * shot.mapper.travels:
            camera = Camera(shot.mapper.lens, keyframe.pose @ keyframe_from_camera)
            held = np.isin(ids, keyframe.ids)  # the others' rows may have been given out again
            proven = held & (known.points["sightings"][ids] > 1)
            used = proven if proven.sum() >= MIN_TRIANGULATED else held
            if used.sum() >= MIN_TRIANGULATED / 2:
                camera = solvers.refined(
                    camera, known.positions(ids[used]), pixels[used].astype(float)
                )
            self._poses[index] = camera.world_from_camera


def _small(view: KeyframeView) -> KeyframeView:
    size = size_with_area(size_of(view.prior.inverse), KEPT_PIXELS)
    inverse, steady = (
        cv2.resize(values, size, interpolation=cv2.INTER_NEAREST_EXACT) for values in view.prior[:2]
    )
    prior = view.prior._replace(inverse=inverse, static=steady)
    return replace(view, prior=prior, points=view.points.astype(np.float32))


def _finished(shot: _Shot) -> SolvedShot:
    views = shot.views
    reach = np.linalg.norm(np.ptp([view.camera.position for view in views], axis=0))
    distances = np.concatenate([view.camera.distances(view.points) for view in views[:10]])
    near = np.percentile(distances, 20) if len(distances) else np.inf
    return SolvedShot(views, bool(shot.mapper.lens.focal_px * reach / near > TRAVEL_PX))
