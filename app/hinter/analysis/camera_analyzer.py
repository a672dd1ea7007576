"""The camera of each frame that is shown: a solve's where there is one, and else the tracker's."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hinter.analysis import scale
from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features.image import TrackingImage
from hinter.analysis.camera.live import LiveTrajectory
from hinter.analysis.camera.pose_estimate import PoseEstimate
from hinter.analysis.camera.slam.mapping_job import PriorMaker
from hinter.analysis.camera.slam.worker import MappingWorker
from hinter.analysis.camera.static_mask import StaticMask
from hinter.analysis.camera.track_axes import TrackAxes, TrackStatus
from hinter.analysis.camera.tracker import CameraTracker, Freedom, TrackedPose, TrackingState
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.reprojection.keyframe import MapPose
from hinter.analysis.request import AnalysisRequest, SlamRequest
from hinter.analysis.stored import StoredRotation
from hinter.analysis.working_image import working_image_of
from hinter.core import space
from hinter.core.camera import Camera, Projection
from hinter.core.frame import Frame

CHECK_EVERY_S = 0.09  # for parallax
FORMER_KEYFRAMES = 50  # of an earlier shot: enough to know it again, in a third of the memory


class CameraAnalysis(NamedTuple):
    camera: Camera
    status: TrackStatus
    estimate: PoseEstimate | None


class CameraAnalyzer:
    """Follows one epoch. A frame is tracked when it arrives, and may be shown some frames later."""

    def __init__(self, worker: MappingWorker | None) -> None:
        self._new_tracker = partial(
            CameraTracker, worker, check_every_s=CHECK_EVERY_S, former_keyframes=FORMER_KEYFRAMES
        )
        self._tracker = self._new_tracker()
        # With tracking off, masks still need the true rotation, but the map's camera must not turn.
        self._fixed: CameraTracker | None = None
        self._mapped_for: object = None  # the settings that a live map does not survive a change of
        self._axes = TrackAxes()
        self._trajectory: LiveTrajectory | None = None
        self._newest: TrackedFrame | None = None
        self._arrived: Frame | None = None  # the newest frame, with the lens that it came with
        self._poses: dict[int, TrackedPose] = {}  # by serial, from the frame that is shown on

    def track(self, serial: int, frame: Frame, request: AnalysisRequest) -> TrackedFrame:
        self._arrived = frame
        with_flow = request.steps.carry and bool(request.layers)
        return self._track(serial, frame, with_flow, self._solved_turn(frame, request))

    def _solved_turn(self, frame: Frame, request: AnalysisRequest) -> np.ndarray | None:
        """Gives the last camera from this one, if a solve has found both in one shot."""
        if not (self._newest and request.slam and (solved := request.slam.solved)):
            return None
        before = solved.pose_at(self._newest.frame.time_s)
        now = solved.pose_at(frame.time_s)
        if not (before and now) or before.is_lost or now.is_lost or before.shot != now.shot:
            return None
        return np.asarray(before.pose[:3, :3].T @ now.pose[:3, :3])

    def _track(
        self, serial: int, frame: Frame, with_flow: bool, known_turn: np.ndarray | None = None
    ) -> TrackedFrame:
        last = self._newest
        if last and last.frame.intrinsics != frame.intrinsics:
            self._stop_mapping()
            self._tracker.restart()
            self._axes.new_origin()
            last = None
        if last and last.frame.image is frame.image:
            working = last.working
        else:
            working = working_image_of(frame)
        self._poses[serial] = self._tracker.track(frame, working, with_flow, known_turn)
        self._newest = TrackedFrame(serial, frame, working, self._poses[serial].motion)
        return self._newest

    def use(self, static: StaticMask) -> None:
        self._tracker.use(static)

    def map_pose(self, tracked: TrackedFrame, request: AnalysisRequest) -> MapPose | None:
        """Gives the pose of a frame that is yet to be shown, or None if the camera is lost."""
        solved = request.slam and request.slam.solved
        if solved and (known := solved.pose_at(tracked.frame.time_s)):
            return None if known.is_lost else MapPose(known.pose, known.shot)
        found = self._poses[tracked.serial]
        return MapPose(found.pose, found.shot) if found.state.has_pose else None

    def at(
        self,
        shown: TrackedFrame,
        request: AnalysisRequest,
        prior: PriorMaker,
        stored: StoredRotation | None,
        elapsed_s: float,
    ) -> CameraAnalysis:
        """Frames must come in order. The last may come again."""
        while (oldest := next(iter(self._poses))) < shown.serial:
            del self._poses[oldest]
        slam = request.slam
        lens = request.with_lens(shown.frame).projection
        estimate = None
        if slam and slam.solved:
            estimate = slam.solved.at(shown.frame.time_s, lens, slam.anchors)
        is_live = slam is not None and estimate is None
        mapped_for = request.follows_camera, request.tilt and request.tilt.if_steep
        if not is_live or mapped_for != self._mapped_for:
            self._stop_mapping()
        self._mapped_for = mapped_for
        if is_live:
            self._map(shown, request, prior)

        tracked = self._poses[shown.serial]
        self._axes.follow(tracked, elapsed_s)
        if stored:
            self._axes.origin = stored.origin
            if not self._trajectory:  # a live map keeps the axes that it began in
                self._axes.set_rotation(stored.rotation)
        if slam and is_live:
            estimate = self._live_estimate(shown, request, slam, prior, elapsed_s)
        if estimate:
            estimate = _as_the_user_says(estimate, request, lens)
            is_lost = estimate.lost_s > 0 or (
                is_live and tracked.state is TrackingState.INITIALISING
            )
            pose = estimate.pose
        else:
            is_lost = stored.lost if stored else tracked.motion.lost or tracked.motion.adrift
            pose = space.pose(self._axes.rotation) if request.follows_camera else np.eye(4)
        return CameraAnalysis(Camera(lens, pose), TrackStatus(is_lost, self._axes.origin), estimate)

    def _map(self, shown: TrackedFrame, request: AnalysisRequest, prior: PriorMaker) -> None:
        """Only the shown frame has a prior, so a map starts from that.

        Later keyframes are the newest frames, with that prior turned to meet them.
        """
        newest = self._newest
        assert newest and self._arrived
        frame = request.with_lens(self._arrived)
        if frame.intrinsics != newest.frame.intrinsics:  # it was changed on a paused picture
            self._track(newest.serial, frame, with_flow=False)
        if not request.follows_camera:
            return
        then = self._poses[shown.serial]
        now = self._poses[newest.serial]

        def make_prior() -> DepthPrior | None:
            found = prior() if then.shot is now.shot else None
            if not found or then is now:
                return found
            return found.turned(frame.projection, now.pose[:3, :3].T @ then.pose[:3, :3])

        steep = request.tilt and request.tilt.if_steep
        up = steep.up() @ self._axes.track_from_tracker if steep else None
        if then is not now and then.shot is now.shot and not now.shot.mapper:
            self._tracker.start_map(TrackingImage(shown.frame, shown.working), then.pose, prior, up)
        self._poses[newest.serial] = self._tracker.map(make_prior, up)

    def _live_estimate(
        self,
        shown: TrackedFrame,
        request: AnalysisRequest,
        slam: SlamRequest,
        prior: PriorMaker,
        elapsed_s: float,
    ) -> PoseEstimate | None:
        tracked = self._poses[shown.serial]
        pose = self._axes.eased_pose
        rotation = self._axes.track_from_tracker
        if not request.follows_camera:
            self._fixed = self._fixed or self._new_tracker(Freedom.NONE)
            self._fixed.track(request.with_lens(shown.frame), shown.working)
            tracked = self._fixed.map(prior)
            pose = tracked.pose
            rotation = np.eye(3)
        if not tracked.shot.mapper:
            return None
        self._trajectory = self._trajectory or LiveTrajectory(slam.replays)
        estimate = self._trajectory.at(tracked, pose, elapsed_s, slam.anchors)
        return estimate and estimate.rotated(rotation)

    def _stop_mapping(self) -> None:
        self._tracker.stop_mapping()
        self._fixed = None
        self._trajectory = None


def _as_the_user_says(
    estimate: PoseEstimate, request: AnalysisRequest, lens: Projection
) -> PoseEstimate:
    """A tilt is that of the first frame, so it tells nothing of later shots."""
    if request.tilt and estimate.shot == 0:
        estimate = estimate.with_up(request.tilt.up(estimate.up), lens)
    return estimate.scaled(scale.rescaling(estimate.by_eye_height, request.eye_height_m))
