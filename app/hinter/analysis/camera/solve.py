"""Solves a file whole: it tracks every frame, adjusts the map, and then locates each frame again.

Keyframes are settled a batch at a time, so time grows with the file's length, and memory does not.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.camera.levelling import levelled
from hinter.analysis.camera.slam import solvers
from hinter.analysis.camera.slam.adjustment import THOROUGH, adjust, curved_lens, fit_lens
from hinter.analysis.camera.slam.landmark_tracker import MIN_TRIANGULATED
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.static_mask import StaticMask
from hinter.analysis.camera.tracker import CameraTracker, Freedom, TrackedPose, TrackingState
from hinter.analysis.camera.trajectory import SolvedShot, Trajectory
from hinter.analysis.working_image import working_image_of
from hinter.core import space
from hinter.core.camera import Camera, Projection
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area

BATCH = 60  # keyframes that are settled together
OVERLAP = 15  # those after them, which are adjusted too but stay open
MAX_OPEN_FRAMES = 3000
LENS_AT = (6, 14, 30)  # keyframes, at which an unknown lens is fitted again
LENS_TURN_DEG = 6.0  # without a turn, a longer lens and a deeper scene look the same
TRAVEL_PX = 4.0  # the least parallax of a shot that travels
STATIC_MASK_EVERY = 15  # frames, while the camera only turns
KEPT_PIXELS = 64 * 36  # of a keyframe's depth prior
DepthPriorSource = Callable[[Frame], DepthPrior | None]


def solve(
    frames: Callable[[], Iterable[Frame]],
    priors: DepthPriorSource,
    finds_lens: bool,
    up: np.ndarray | None = None,
    finds_distortion: bool = True,
) -> Trajectory:
    """`frames` plays the file, or a stretch of it, from its start. `priors` must give depth.

    `up` is in the first camera's axes, if the user has said where it is. `finds_lens` is about
    the focal length.
    """
    solver = _Solver(priors, finds_lens, Freedom.FULL, up, finds_distortion)
    trajectory = solver.run(frames())
    if curved := solver.curved_lens:
        # A straight lens has cost the map its outermost landmarks, so it is made again.
        solver = _Solver(priors, finds_lens, Freedom.FULL, up, finds_distortion)
        trajectory = solver.run(_through(curved, frame, finds_lens) for frame in frames())
        if finds_lens and not trajectory.found_fov_deg:
            trajectory = replace(trajectory, found_fov_deg=_fov_deg(curved))
    if solver.has_travelled and not any(shot.travels for shot in trajectory.shots):
        # What seemed to be parallax came from the wrong lens.
        return _Solver(priors, finds_lens=False, freedom=Freedom.ROTATION, up=up).run(frames())
    return trajectory


def _through(lens: Projection, frame: Frame, with_focal: bool) -> Frame:
    fov_deg = _fov_deg(lens) if with_focal else frame.intrinsics.fov_deg
    intrinsics = replace(frame.intrinsics, fov_deg=fov_deg, distortion=lens.distortion)
    return replace(frame, intrinsics=intrinsics)


def _fov_deg(lens: Projection) -> float:
    return math.degrees(2 * math.atan(lens.size[0] / 2 / lens.focal_px))


class _OpenFrame(NamedTuple):
    """A frame that waits for its map to settle."""

    number: int
    keyframe: Keyframe
    keyframe_from_camera: np.ndarray
    ids: np.ndarray
    pixels: np.ndarray


@dataclass
class _SolvedFrame:
    time_s: float
    pose: np.ndarray
    shot: int
    lost: bool


@dataclass
class _OpenShot:
    number: int
    mapper: Mapper
    open_frames: list[_OpenFrame] = field(default_factory=list)
    views: list[KeyframeView] = field(default_factory=list)  # of its settled keyframes

    @property
    def unsettled(self) -> list[Keyframe]:
        return [keyframe for keyframe in self.mapper.map.keyframes if not keyframe.settled]


class _Solver:
    def __init__(
        self,
        priors: DepthPriorSource,
        finds_lens: bool,
        freedom: Freedom,
        up: np.ndarray | None,
        finds_distortion: bool = False,
    ) -> None:
        self.curved_lens: Projection | None = None  # With one, the run stops early.
        self._finds_distortion = finds_distortion
        self._up = up
        self._priors = priors
        self._finds_lens = finds_lens
        self._found_lens = False
        self._tracker = CameraTracker(freedom=freedom)
        self._shots: dict[Mapper, _OpenShot] = {}
        self._frames: list[_SolvedFrame] = []

    @property
    def has_travelled(self) -> bool:
        return any(mapper.travels for mapper in self._shots)

    def run(self, frames: Iterable[Frame]) -> Trajectory:
        size = None
        for frame in frames:
            size = size or frame.size
            if frame.size != size:
                frame = replace(frame, image=resized(frame.image, size))
            tracked = self._track(frame)
            self._note(tracked)
            if self.curved_lens:
                break
        for shot in self._shots.values():
            self._settle(shot, kept_open=0)
        trajectory = levelled(
            times_s=np.array([frame.time_s for frame in self._frames]),
            poses=np.array([frame.pose for frame in self._frames]),
            shot_of=np.array([frame.shot for frame in self._frames]),
            lost=np.array([frame.lost for frame in self._frames]),
            shots=[SolvedShot(shot.views, travels=_travels(shot)) for shot in self._shots.values()],
        )
        lens = next(iter(self._shots)).lens
        return replace(
            trajectory,
            found_fov_deg=_fov_deg(lens) if self._found_lens else None,
            distortion=lens.distortion,
            zooms=tracked.zoomed,
        )

    def _track(self, frame: Frame) -> TrackedPose:
        make_prior = cache(partial(self._priors, frame))
        working = working_image_of(frame)
        tracked = self._tracker.track(frame, working)
        is_due = len(self._frames) % STATIC_MASK_EVERY == 0
        if is_due and tracked.state is TrackingState.ROTATION_ONLY and (prior := make_prior()):
            land, with_backdrop = (
                cv2.resize(mask, working.size, interpolation=cv2.INTER_NEAREST)
                for mask in (prior.static, prior.static | (prior.inverse == 0))
            )
            self._tracker.use(StaticMask.of(land, with_backdrop, tracked.motion.rotation))
        return self._tracker.map(make_prior, self._up)

    def _note(self, tracked: TrackedPose) -> None:
        mapper = tracked.shot.mapper
        assert mapper and tracked.keyframe
        if mapper not in self._shots:
            self._shots[mapper] = _OpenShot(len(self._shots), mapper)
            self._settle_forgotten()
        shot = self._shots[mapper]
        if seen := tracked.observations:
            open_frame = _OpenFrame(
                number=len(self._frames),
                keyframe=tracked.keyframe,
                keyframe_from_camera=tracked.keyframe_from_camera,
                ids=seen.ids.astype(np.int32),
                pixels=seen.pixels.astype(np.float32),
            )
            shot.open_frames.append(open_frame)
        is_lost = not (tracked.state.has_pose or seen)
        self._frames.append(_SolvedFrame(tracked.time_s, tracked.pose, shot.number, is_lost))

        is_keyframe = tracked.keyframe.time_s == tracked.time_s
        if is_keyframe and len(mapper.map.keyframes) in LENS_AT and self._may_find_lens(shot):
            self._adjust(shot)
            self._tracker.reload_map()
        if is_keyframe and len(shot.unsettled) >= BATCH + OVERLAP:
            self._settle(shot, OVERLAP)
            self._tracker.reload_map()
        elif len(shot.open_frames) > MAX_OPEN_FRAMES:  # the camera rests
            self._locate(shot, shot.open_frames)
            shot.open_frames = []

    def _settle_forgotten(self) -> None:
        """A shot that the tracker no longer looks for gives up its map."""
        for mapper, shot in self._shots.items():
            if mapper.map.keyframes and not self._tracker.remembers(mapper):
                self._settle(shot, kept_open=0)
                mapper.forget()

    def _may_find_lens(self, shot: _OpenShot) -> bool:
        refines_distortion = self._finds_distortion and shot.mapper.lens.distortion != 0
        return (self._finds_lens or refines_distortion) and self._shows_lens(shot)

    def _shows_lens(self, shot: _OpenShot) -> bool:
        """Only until something has been settled with it."""
        first, *others = (keyframe.rotation for keyframe in shot.mapper.map.keyframes)
        turned_deg = max((space.angle_between_deg(first, other) for other in others), default=0)
        is_open = len(self._shots) == 1 and not shot.views
        return is_open and shot.mapper.travels and turned_deg > LENS_TURN_DEG

    def _adjust(self, shot: _OpenShot) -> None:
        mapper = shot.mapper
        if self._may_find_lens(shot):
            lens = fit_lens(mapper.map, mapper.lens, shot.unsettled, self._finds_lens)
            self._found_lens |= self._finds_lens and lens is not mapper.lens
            mapper.lens = lens
        adjust(mapper.map, mapper.lens, shot.unsettled, THOROUGH)
        mapper.publish(len(mapper.map.keyframes))

    def _settle(self, shot: _OpenShot, kept_open: int) -> None:
        if not (unsettled := shot.unsettled):
            return
        if shot.mapper.travels:
            self._adjust(shot)
        mapper = shot.mapper
        if self._finds_distortion and not mapper.lens.distortion and self._shows_lens(shot):
            self.curved_lens = curved_lens(mapper.map, mapper.lens, unsettled, self._finds_lens)
        done = unsettled[: len(unsettled) - kept_open]
        self._locate(shot, [frame for frame in shot.open_frames if frame.keyframe in done])
        shot.open_frames = [frame for frame in shot.open_frames if frame.keyframe not in done]
        for keyframe in done:
            keyframe.settled = True
            shot.views.append(_small(shot.mapper.view(keyframe)))

    def _locate(self, shot: _OpenShot, frames: list[_OpenFrame]) -> None:
        """Fits frames to the adjusted map. If the camera only turns, they keep their poses."""
        if not shot.mapper.travels:
            return
        known = shot.mapper.map
        for number, keyframe, keyframe_from_camera, ids, pixels in frames:
            camera = Camera(shot.mapper.lens, keyframe.pose @ keyframe_from_camera)
            held = np.isin(ids, keyframe.ids)  # the others' rows may have been given out again
            proven = held & (known.landmarks["observations"][ids] > 1)
            used = proven if proven.sum() >= MIN_TRIANGULATED else held
            if used.sum() >= MIN_TRIANGULATED / 2:
                positions = known.positions(ids[used])
                camera = solvers.refine_pose(camera, positions, pixels[used].astype(float))
            self._frames[number].pose = camera.world_from_camera


def _small(view: KeyframeView) -> KeyframeView:
    size = size_with_area(size_of(view.prior.inverse), KEPT_PIXELS)
    shrunk = partial(cv2.resize, dsize=size, interpolation=cv2.INTER_NEAREST_EXACT)
    prior = view.prior._replace(
        inverse=shrunk(view.prior.inverse), static=shrunk(view.prior.static)
    )
    return replace(view, prior=prior, points=view.points.astype(np.float32))


def _travels(shot: _OpenShot) -> bool:
    """Whether the way that its keyframes span gives near things any parallax."""
    views = shot.views
    reach = np.linalg.norm(np.ptp([view.camera.position for view in views], axis=0))
    distances = np.concatenate([view.camera.distances(view.points) for view in views[:10]])
    near = np.percentile(distances, 20) if len(distances) else np.inf
    return bool(shot.mapper.lens.focal_px * reach / near > TRAVEL_PX)
