"""The camera tracker: the one owner of the pose, live and in a solve.

A camera starts by only turning. If it is asked to map, it also follows landmarks, whose first
distances come from the depth prior, and goes over to full tracking once they show parallax.
"""

import itertools
from concurrent.futures import Future
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from hinter.analysis.camera.features.image import BlurDetector, TrackingImage
from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.rotation import MIN_CORNERS, RotationTracker
from hinter.analysis.camera.slam import parallax, solvers
from hinter.analysis.camera.slam.landmark_map import MAX_KEYFRAMES
from hinter.analysis.camera.slam.landmark_tracker import LandmarkTracker
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.slam.mapping_job import MappingJob, PriorMaker
from hinter.analysis.camera.slam.observations import Observations
from hinter.analysis.camera.slam.worker import MappingWorker
from hinter.analysis.camera.static_mask import StaticMask
from hinter.analysis.motion.motion import Motion, PictureComparer
from hinter.analysis.working_image import WorkingImage
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.core.images import size_of

# A lost shot is given up after so many sharp frames. A map is worth more: it is also waited for,
# and left only for a view with enough corners to start another.
PATIENCE_FRAMES = 5
MAP_PATIENCE_S = 0.4
MAP_MIN_CORNERS = 40
FORMER_MAPS = 2
ADRIFT_SEARCH_EVERY = 12  # frames


class TrackingState(Enum):
    INITIALISING = auto()  # no frame has had enough corners for a keyframe
    ROTATION_ONLY = auto()  # no parallax has been seen, so the position holds
    TRACKING = auto()  # landmarks give the whole pose
    LOST = auto()  # the pose holds, and the relocaliser searches

    @property
    def has_pose(self) -> bool:
        return self in (TrackingState.ROTATION_ONLY, TrackingState.TRACKING)


class Freedom(Enum):
    """How the camera may move."""

    NONE = auto()
    ROTATION = auto()
    FULL = auto()


@dataclass(eq=False)
class TrackedShot:
    """Frames whose poses line up. A cut ends it, and so does a gap that nothing bridges."""

    rotation: RotationTracker | None = None  # None before its first keyframe, and once it travels
    landmarks: LandmarkTracker | None = None  # None while it has no map
    travels: bool = False

    @property
    def mapper(self) -> Mapper | None:
        return self.landmarks.mapper if self.landmarks else None


@dataclass(frozen=True, eq=False)
class TrackedPose:
    time_s: float
    state: TrackingState
    pose: np.ndarray  # first camera from this one, in the unit of the shot's map
    motion: Motion
    shot: TrackedShot
    observations: Observations | None
    keyframe: Keyframe | None  # the map's, that its landmarks were followed from
    keyframe_from_camera: np.ndarray  # with no keyframe, the pose itself
    loops: int  # that its map has closed. With each, the pose jumps
    zoomed: bool  # whether the lens has seemed to zoom since mapping began


class CameraTracker:
    """Follows one epoch. Call `track` for each frame, and then `map` if a map is wanted.

    With a `worker`, mapping runs on that, and no frame waits for it. While the camera only turns,
    landmarks are followed once in `check_every_s`. A former map keeps `former_keyframes`.
    """

    def __init__(
        self,
        worker: MappingWorker | None = None,
        freedom: Freedom = Freedom.FULL,
        check_every_s: float = 0.0,
        former_keyframes: int = MAX_KEYFRAMES,
    ) -> None:
        self._worker = worker
        self._freedom = freedom
        self._check_every_s = check_every_s
        self._former_keyframes = former_keyframes
        self._comparer = PictureComparer()
        self._image: TrackingImage | None = None
        self._motion = Motion(np.eye(3))
        self._pose = np.eye(4)
        self._frames = 0
        self._time_s = 0.0
        self.restart()

    def restart(self) -> None:
        """Forgets all keyframes and maps, as another lens must. Only the rotation goes on."""
        self._zoomed = False
        self._pose = space.pose(self._pose[:3, :3])
        self._former: list[TrackedShot] = []  # those with maps, which may be seen again
        self._pending: tuple[MappingJob, Future[LandmarkTracker | None]] | None = None
        self._map_numbers = itertools.count()
        self._initialise_again()

    def _initialise_again(self) -> None:
        self._state = TrackingState.INITIALISING
        self._shot = TrackedShot()
        self._before_gap: TrackedShot | None = None  # with no map: the shot that it is adrift from
        self._blur = BlurDetector()
        self._velocity = np.eye(4)  # the step from the frame before
        self._observations: Observations | None = None
        self._misses = 0
        self._located_s = 0.0
        self._is_rebased = False
        self._awaits_mapper = False

    def use(self, static: StaticMask) -> None:
        if self._shot.rotation:
            self._shot.rotation.use(static)

    def remembers(self, mapper: Mapper) -> bool:
        return self._shot_of(mapper) is not None

    def track(
        self,
        frame: Frame,
        working: WorkingImage,
        with_flow: bool = False,
        known_turn: np.ndarray | None = None,
    ) -> TrackedPose:
        """A `known_turn` since the last frame, as a solve gives it, spares the search for one."""
        self._time_s = frame.time_s
        if self._image and working is self._image.coarse:  # a photo, or a paused video
            self._motion = self._bare_motion()
            return self._result()
        self._adopt_finished_job()
        self._image = image = TrackingImage(frame, working)
        self._frames += 1
        self._observations = None
        self._awaits_mapper = True
        had_pose = self._state.has_pose
        if had_pose and known_turn is not None and self._shot.rotation and not self._shot.landmarks:
            self._move_to(self._pose @ space.pose(known_turn))
            self._shot.rotation.assume(image, self._pose[:3, :3])
        else:
            self._state = self._next_state(image)
        if self._state.has_pose:
            self._misses = 0
            self._located_s = frame.time_s

        rotation = self._shot.rotation
        is_rigid = bool(rotation and rotation.is_rigid and self._state.has_pose)
        self._motion = self._comparer.completed(self._bare_motion(), working, with_flow, is_rigid)
        if self._motion.cut and had_pose:
            self._blur = BlurDetector()
            if not self._shot.landmarks:  # a map is worth a search: this may be a whip pan
                self._initialise_again()
        return self._result()

    def map(self, prior: PriorMaker, up: np.ndarray | None = None) -> TrackedPose:
        """Offers the newest frame to the mapper. With no worker, that may refine its pose.

        `up` is what the user says of it, in the first camera's axes. Only the first map uses it.
        """
        if not self._shot.landmarks:
            assert self._image
            self.start_map(self._image, self._pose, prior, up)
        elif self._awaits_mapper and not self._pending and (job := self._job(prior)):
            if self._worker:
                self._pending = job, self._worker.thread.submit(job.run)
            else:
                self._adopt(job, job.run())
        self._awaits_mapper = False
        return self._result()

    def start_map(
        self, image: TrackingImage, pose: np.ndarray, make_prior: PriorMaker, up: np.ndarray | None
    ) -> None:
        """From any frame of this shot. It is done at once: a photo has no frame to wait in."""
        if not (prior := make_prior()):
            return
        lens = image.frame.projection.resized(size_of(image.fine))
        adjust = self._worker.adjust_bundle if self._worker else solvers.adjust_bundle
        number = next(self._map_numbers)
        mapper = Mapper(lens, number, adjust, up if number == 0 else None)
        nothing_yet = Observations(image.frame.time_s, Camera(lens, pose))
        keyframe = mapper.insert(nothing_yet, image.fine, prior)
        self._shot.landmarks = LandmarkTracker(mapper, keyframe, image)
        self._observations = self._shot.landmarks.reference
        self._before_gap = None

    def stop_mapping(self) -> None:
        """The rotation goes on from the newest frame."""
        if self._shot.travels and self._image:
            self.restart()
            self._state = self._initialise(self._image)
        self._shot.landmarks = None
        self._observations = None
        self._former = []
        self._map_numbers = itertools.count()
        self._zoomed = False

    def reload_map(self) -> None:
        """Goes on from a map that a solve has refined, when the newest frame is a keyframe."""
        old = self._shot.landmarks
        assert old
        self._shot.landmarks = LandmarkTracker(old.mapper, old.keyframe, old.image)
        self._pose = old.keyframe.pose

    def _next_state(self, image: TrackingImage) -> TrackingState:
        is_sharp = self._blur.is_sharp(image.coarse.grey)
        if self._freedom is Freedom.NONE:
            self._observe_landmarks(image, self._pose, may_predict=True)
            return TrackingState.ROTATION_ONLY
        if self._state is TrackingState.INITIALISING:
            return self._initialise(image) if is_sharp else self._state
        if self._shot.travels:
            state = self._track_landmarks(image)
        else:
            state = self._track_rotation(image, is_sharp)
        if state is TrackingState.LOST and is_sharp:
            return self._recover(image)
        return state

    def _initialise(self, image: TrackingImage) -> TrackingState:
        rotation = RotationTracker(image, self._pose[:3, :3])
        if rotation.corner_count < MIN_CORNERS:
            return TrackingState.INITIALISING
        self._shot.rotation = rotation
        return TrackingState.ROTATION_ONLY

    def _track_rotation(self, image: TrackingImage, is_sharp: bool) -> TrackingState:
        if is_sharp and self._return_from_gap(image):
            return TrackingState.ROTATION_ONLY
        shot = self._shot
        assert shot.rotation
        guess = (self._pose @ self._velocity)[:3, :3]
        found = shot.rotation.track(image, guess) if is_sharp else None
        pose = self._pose if found is None else space.pose(found, self._pose[:3, 3])
        if located := self._observe_landmarks(image, pose, may_predict=found is not None):
            shot.travels = True
            shot.rotation = None
            self._move_to(located.camera.world_from_camera)
            return TrackingState.TRACKING
        if found is None:
            self._observations = None
            return TrackingState.LOST
        self._move_to(pose)
        return TrackingState.ROTATION_ONLY

    def _observe_landmarks(
        self, image: TrackingImage, pose: np.ndarray, may_predict: bool
    ) -> Observations | None:
        """Follows them from a camera that only turns. If they show parallax, gives their pose."""
        if not (landmarks := self._shot.landmarks):
            return None
        within_s = self._check_every_s if may_predict else 0.0
        self._observations = landmarks.predict(image.frame.time_s, pose, within_s)
        if self._observations:
            return None
        self._observations = seen = landmarks.follow(image, pose)
        if self._freedom is not Freedom.FULL:
            return None
        if self._worker:
            self._worker.warm_up()
        if not parallax.shows_travel(seen.camera, seen.positions, seen.pixels):
            return None
        located = landmarks.locate(image, seen)
        self._observations = located or seen
        return located

    def _track_landmarks(self, image: TrackingImage) -> TrackingState:
        """The camera is sought where its velocity leads, and then where it last was."""
        landmarks = self._shot.landmarks
        assert landmarks
        for guess in (self._pose @ self._velocity, self._pose):
            self._observations = landmarks.locate(image, landmarks.follow(image, guess))
            if self._observations:
                self._move_to(self._observations.camera.world_from_camera)
                return TrackingState.TRACKING
        return TrackingState.LOST

    def _recover(self, image: TrackingImage) -> TrackingState:
        """Relocalises by rotation, or at last starts a new shot. The mapper searches the maps."""
        shot = self._shot
        found = shot.rotation.relocalise(image) if shot.rotation else None
        if found is not None:
            self._jump_to(space.pose(found, self._pose[:3, 3]), shot)
            return TrackingState.ROTATION_ONLY
        self._misses += 1
        is_awaited = shot.landmarks and image.frame.time_s - self._located_s <= MAP_PATIENCE_S
        if self._misses <= PATIENCE_FRAMES or is_awaited:
            return TrackingState.LOST
        rotation = RotationTracker(image, self._pose[:3, :3])
        if rotation.corner_count < (MAP_MIN_CORNERS if shot.landmarks else MIN_CORNERS):
            return TrackingState.LOST
        if not shot.landmarks:
            self._before_gap = self._before_gap or shot
        self._jump_to(self._pose, TrackedShot(rotation))
        return TrackingState.ROTATION_ONLY

    def _return_from_gap(self, image: TrackingImage) -> bool:
        """Now and then, relocalises in the shot that the camera is adrift from."""
        shot = self._before_gap
        if not (shot and shot.rotation) or self._frames % ADRIFT_SEARCH_EVERY:
            return False
        found = shot.rotation.relocalise(image)
        if found is not None:
            self._before_gap = None
            self._jump_to(space.pose(found), shot)
        return found is not None

    def _move_to(self, pose: np.ndarray) -> None:
        self._velocity = space.inverse(self._pose) @ pose if self._state.has_pose else np.eye(4)
        self._pose = pose

    def _jump_to(self, pose: np.ndarray, shot: TrackedShot) -> None:
        self._pose = pose
        self._velocity = np.eye(4)
        if shot is not self._shot:
            others = [s for s in (self._shot, *self._former) if s.landmarks and s is not shot]
            self._former = others[:FORMER_MAPS]
            self._shot = shot
            self._is_rebased = True

    def _job(self, prior: PriorMaker) -> MappingJob | None:
        """The mapper has work if the camera is lost, or a keyframe is due."""
        landmarks = self._shot.landmarks
        assert self._image and landmarks
        seen = self._observations
        travels = self._shot.travels
        is_keyframe = seen and landmarks.wants_keyframe(seen, travels)
        if not (is_keyframe or self._state is TrackingState.LOST):
            return None
        if seen and travels:
            self._zoomed |= landmarks.shows_zoom(seen)
        return MappingJob(
            image=self._image,
            pose=self._pose,
            prior=prior,
            mapper=landmarks.mapper,
            observations=seen,
            travels=travels,
            former=[shot.mapper for shot in self._former if shot.mapper],
            former_keyframes=self._former_keyframes,
        )

    def _adopt_finished_job(self) -> None:
        if self._pending and self._pending[1].done():
            job, future = self._pending
            self._pending = None
            self._adopt(job, future.result())

    def _adopt(self, job: MappingJob, landmarks: LandmarkTracker | None) -> None:
        """Goes on from the mapper's new keyframe, though the camera may have moved since."""
        shot = landmarks and self._shot_of(landmarks.mapper)
        if not (landmarks and shot):
            return
        shot.landmarks = landmarks
        keyframe_pose = landmarks.reference.camera.world_from_camera
        pose = keyframe_pose @ space.inverse(job.pose) @ self._pose
        was_tracked = job.observations and landmarks.mapper is job.mapper
        if was_tracked and shot is self._shot:
            self._pose = pose
        elif was_tracked or (shot is self._shot and self._state.has_pose):
            return  # the tracker has left that shot meanwhile, or has found itself
        else:
            self._jump_to(pose, shot)
            self._state = TrackingState.TRACKING if shot.travels else TrackingState.ROTATION_ONLY
            self._misses = 0
            self._located_s = job.image.frame.time_s
            if not shot.travels:
                shot.rotation = RotationTracker(job.image, keyframe_pose[:3, :3])
        self._observations = landmarks.reference

    def _shot_of(self, mapper: Mapper) -> TrackedShot | None:
        return next((s for s in (self._shot, *self._former) if s.mapper is mapper), None)

    def _bare_motion(self) -> Motion:
        """What is known with no look at the pictures. It tells of a change of shot only once."""
        is_rebased = self._is_rebased
        self._is_rebased = False
        return Motion(
            rotation=self._pose[:3, :3],
            lost=not self._state.has_pose,
            rebased=is_rebased,
            adrift=self._before_gap is not None,
        )

    def _result(self) -> TrackedPose:
        landmarks = self._shot.landmarks
        from_world = landmarks.reference.camera.camera_from_world if landmarks else np.eye(4)
        return TrackedPose(
            time_s=self._time_s,
            state=self._state,
            pose=self._pose,
            motion=self._motion,
            shot=self._shot,
            observations=self._observations,
            keyframe=landmarks.keyframe if landmarks else None,
            keyframe_from_camera=from_world @ self._pose,
            loops=landmarks.loops if landmarks else 0,
            zoomed=self._zoomed,
        )
