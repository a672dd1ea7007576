"""Moves solved shots into one frame of reference: after a cut, and from stretch to stretch."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.trajectory import SolvedShot, Trajectory
from hinter.core import space
from hinter.core.camera import Camera

MIN_PARALLAX_RAD = 0.03  # with less travel in the shared frames, landmarks tell the scale better


class Similarity(NamedTuple):
    """Rotates and scales about the point `old`, and moves that to `new`."""

    rotation: np.ndarray
    scale: float
    old: np.ndarray
    new: np.ndarray

    def of_points(self, points: np.ndarray) -> np.ndarray:
        return self.scale * (points - self.old) @ self.rotation.T + self.new

    def of_poses(self, poses: np.ndarray) -> np.ndarray:
        moved = space.pose(self.rotation) @ poses
        moved[..., :3, 3] = self.of_points(poses[..., :3, 3])
        return moved

    def of_shot(self, shot: SolvedShot) -> SolvedShot:
        views = [
            replace(
                view,
                camera=Camera(view.camera.projection, self.of_poses(view.camera.world_from_camera)),
                points=self.of_points(view.points).astype(np.float32),
            )
            for view in shot.views
        ]
        return shot._replace(views=views)


def continuing(
    before: np.ndarray, up_before: np.ndarray, start: np.ndarray, up: np.ndarray, scale: float
) -> Similarity:
    """Starts a shot at the position and heading of the pose `before` it, and keeps it level."""
    rotation = space.levelled(before[:3, :3], up_before) @ space.levelled(start[:3, :3], up).T
    return Similarity(rotation, scale, start[:3, 3], before[:3, 3])


def joined(earlier: Trajectory, later: Trajectory) -> Trajectory:
    """The later stretch in the earlier one's axes and unit. It must have no dense depth yet.

    The two should share about a second. They then agree exactly in the last frame that they share.
    """
    seam = later.frame_at(earlier.times_s[-1])
    poses = later.poses.copy()
    shots = []
    for number, shot in enumerate(later.shots):
        own = np.flatnonzero(later.shot_of == number)
        if own[0] <= seam:
            move = _overlap(earlier, later, own[own <= seam])
            shot = shot._replace(by_eye_height=earlier.shots[0].by_eye_height)
        else:
            move = continuing(poses[own[0] - 1], earlier.up, poses[own[0]], later.up, scale=1.0)
        poses[own] = move.of_poses(poses[own])
        shots.append(move.of_shot(shot))
    return replace(later, poses=poses, shots=shots, up=earlier.up)


def _overlap(earlier: Trajectory, later: Trajectory, shared: np.ndarray) -> Similarity:
    """From the later stretch to the earlier, by those of its frames."""
    own = later.poses[shared]
    theirs = earlier.poses[[earlier.frame_at(time_s) for time_s in later.times_s[shared]]]
    rotation = theirs[-1, :3, :3] @ own[-1, :3, :3].T
    lens = later.shots[0].views[0].camera.projection
    own_seen, their_seen = (
        part.at(later.times_s[shared[-1]], lens).sparse for part in (later, earlier)
    )
    scale = 1.0
    if len(own_seen.distances) and len(their_seen.distances):
        own_way, their_way = (np.linalg.norm(np.ptp(p[:, :3, 3], axis=0)) for p in (own, theirs))
        parallax_rad = min(
            own_way / np.median(own_seen.distances), their_way / np.median(their_seen.distances)
        )
        if parallax_rad > MIN_PARALLAX_RAD:
            scale = float(np.sqrt(_variance(theirs) / _variance(own)))
        else:
            apart = np.linalg.norm(own_seen.places[:, None] - their_seen.places, axis=2)
            scale = float(
                np.median(their_seen.distances[apart.argmin(axis=1)] / own_seen.distances)
            )
    return Similarity(rotation, scale, own[-1, :3, 3], theirs[-1, :3, 3])


def _variance(poses: np.ndarray) -> float:
    return float(poses[:, :3, 3].var(axis=0).sum())
