"""The pose that is drawn with: the tracker's, with its jumps smoothed, in the track's axes."""

import itertools
import math
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.tracker import TrackedPose
from hinter.core import space

EASE_S = 0.25  # in which the world glides to a pose that is found again
_origins = itertools.count(1)


class TrackStatus(NamedTuple):
    lost: bool = False
    origin: int = 0  # it changes when poses start afresh, so that an old alignment means nothing


class TrackAxes:
    """They are the first camera's, or that after the last cut. One object serves one epoch."""

    def __init__(self) -> None:
        self.track_from_tracker = np.eye(3)
        self.eased_pose = np.eye(4)  # in the tracker's axes, and its map's unit
        self._last: TrackedPose | None = None
        self._behind = np.zeros(6)  # the rotation vector and the shift that are yet to glide
        self.new_origin()

    @property
    def rotation(self) -> np.ndarray:
        return self.track_from_tracker @ self.eased_pose[:3, :3]

    def new_origin(self) -> None:
        self.origin = next(_origins)

    def set_rotation(self, rotation: np.ndarray) -> None:
        """Turns the axes so that the last frame has that rotation, and goes on from there."""
        self.track_from_tracker = rotation @ self.eased_pose[:3, :3].T

    def follow(self, tracked: TrackedPose, elapsed_s: float) -> None:
        """Frames must come in order. While the tracker has no pose, the last one holds."""
        last = self._last or tracked
        self._last = tracked
        is_mapped = tracked.shot.mapper is not None
        if tracked.motion.cut and tracked.motion is not last.motion and last.state.has_pose:
            self.new_origin()
            if not is_mapped:  # a map's anchors must keep their axes, in case its shot returns
                self.eased_pose = tracked.pose
                self.set_rotation(np.eye(3))
        if not tracked.state.has_pose:
            return
        if tracked.shot is not last.shot and is_mapped:
            self._behind = np.zeros(6)
        elif tracked.shot is not last.shot or tracked.loops > last.loops or not last.state.has_pose:
            gap = space.inverse(tracked.pose) @ self.eased_pose
            shift = gap[:3, 3] if is_mapped else np.zeros(3)
            self._behind = np.r_[cv2.Rodrigues(gap[:3, :3])[0].ravel(), shift]
        self._behind *= math.exp(-elapsed_s / EASE_S)
        behind = space.pose(cv2.Rodrigues(self._behind[:3])[0], self._behind[3:])
        self.eased_pose = tracked.pose @ behind
