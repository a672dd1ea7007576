"""The camera's pose to draw with, through one source. This file says how the camera can move."""

import itertools
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera.pose_memory import PoseMemory
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.motion.motion import Motion
from hinter.core import space

EASE_S = 0.25
_origins = itertools.count(1)


class TrackState(NamedTuple):
    lost: bool = False
    known: bool = True  # false after a seek to a part of a video that has not been tracked to
    origin: int = 0  # it changes when poses start afresh, so that an old alignment means nothing


class Track:
    """The camera only turns. When a lost track is found again, the world glides to its place."""

    def __init__(self) -> None:
        self._memory = PoseMemory()
        self.restart()

    def restart(self, resume_s: float | None = None) -> None:
        """For a new epoch. With `resume_s`, it goes on from the pose that it had at that time."""
        pose = None if resume_s is None else self._memory.resume(resume_s)
        if resume_s is None:
            self.new_origin()
        self._motion = Motion(np.eye(3))
        self._first = np.eye(3) if pose is None else pose[:3, :3].T  # the rotation at the origin
        self._behind = np.zeros(3)  # how far the world has yet to glide

    def new_origin(self) -> None:
        self._origin = next(_origins)

    def state(self, tracked: TrackedFrame) -> TrackState:
        return TrackState(
            tracked.motion.lost or tracked.motion.adrift, self._memory.known, self._origin
        )

    def pose(self, tracked: TrackedFrame, elapsed_s: float) -> np.ndarray:
        """Track-from-camera. Frames must come in order."""
        if tracked.motion is not self._motion:
            self._follow(tracked.motion, elapsed_s)
        pose = space.pose(self._first.T @ self._shown(tracked.motion))
        self._memory.note(tracked, pose)
        return pose

    def adopt(self, rotation: np.ndarray, origin: int) -> None:
        """Takes that as the last frame's rotation, and goes on from it."""
        self._first = self._shown(self._motion) @ rotation.T
        self._origin = origin
        self._memory.known = True

    def _follow(self, motion: Motion, elapsed_s: float) -> None:
        last, self._motion = self._motion, motion
        if motion.cut and not last.lost:
            self._first, self._behind = motion.rotation, np.zeros(3)
            self.new_origin()
        elif motion.rebased or (last.lost and not motion.lost):
            self._behind = cv2.Rodrigues(self._shown(last) @ motion.rotation.T)[0].ravel()
        if not motion.lost:
            self._behind = self._behind * np.exp(-max(elapsed_s, 0) / EASE_S)

    def _shown(self, motion: Motion) -> np.ndarray:
        return cv2.Rodrigues(self._behind)[0] @ motion.rotation
