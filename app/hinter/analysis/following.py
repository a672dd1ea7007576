"""Chooses between a solved track and the live one, for the frames of one epoch."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from hinter.analysis.camera.depth_prior import depth_prior_of
from hinter.analysis.camera.live import LiveTrajectory
from hinter.analysis.camera.pose_estimate import EYE_HEIGHT_M, PoseEstimate
from hinter.analysis.depth.depth import Depth
from hinter.analysis.layers.stack import LayerSet
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.motion.motion import Motion
from hinter.analysis.request import AnalysisRequest
from hinter.core.frame import Frame, Intrinsics

AT_REST = Motion(np.eye(3))


class CameraTracker:
    def __init__(self, worker: Executor | None) -> None:
        self._worker = worker
        self._live: LiveTrajectory | None = None
        self._made_for: tuple[Intrinsics, bool] | None = None
        self._followed: np.ndarray | None = None  # the last picture
        self._last: PoseEstimate | None = None
        self.expected_turn: np.ndarray | None = None  # to the next frame, while the camera travels

    def at(
        self,
        tracked: TrackedFrame,
        frame: Frame,
        turned: np.ndarray,
        layers: LayerSet,
        depth: Depth | None,
        request: AnalysisRequest,
    ) -> PoseEstimate | None:
        """`turned` is the rotation tracker's pose, which a live track starts from."""
        wanted = request.slam
        if wanted and wanted.solved:
            self._live = None
            travel: PoseEstimate | None = wanted.solved.at(
                frame.time_s, frame.projection, wanted.anchors
            )
        elif wanted and (depth or self._live):
            made_for = frame.intrinsics, request.follows_camera
            if not self._live or made_for != self._made_for:
                self._live = LiveTrajectory(
                    turned, self._worker, wanted.replays, request.follows_camera
                )
                self._made_for, self._followed = made_for, None
            if frame.image is not self._followed:
                self._followed = frame.image
                prior = partial(depth_prior_of, depth, layers) if depth else lambda: None
                self._live.follow(
                    frame, tracked.motion if request.follows_camera else AT_REST, prior
                )
            travel = self._live.at(wanted.anchors)
        else:
            self._live = travel = None
        last, self._last, self.expected_turn = self._last, travel, None
        if (
            travel
            and last
            and travel.travels
            and not (travel.solved or travel.lost_s or last.lost_s)
        ):
            self.expected_turn = last.pose[:3, :3].T @ travel.pose[:3, :3]
        if travel and travel.by_eye_height and request.eye_height_m:
            return travel.scaled(request.eye_height_m / EYE_HEIGHT_M)
        return travel
