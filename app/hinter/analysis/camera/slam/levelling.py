"""Gives each solved shot its metres and its up, and joins the shots into one track."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.keyframe_view import KeyframeView, up_of
from hinter.analysis.camera.pose_estimate import metres_per_unit
from hinter.analysis.camera.trajectory import Shot, Trajectory
from hinter.core import space
from hinter.core.camera import Camera

MAX_VIEWS = 200  # that scale and up are judged by


class SolvedShot(NamedTuple):
    views: Sequence[KeyframeView]
    travels: bool


def levelled_track(
    times_s: np.ndarray,
    poses: np.ndarray,
    shot_of: np.ndarray,
    lost: np.ndarray,
    solved: Sequence[SolvedShot],
) -> Trajectory:
    """Poses come in their shot's own map. A shot starts where the frame before it was."""
    poses, shots, track_up = poses.copy(), [], np.array([0.0, 0, 1])
    for number, (views, travels) in enumerate(solved):
        judged = views[:: len(views) // MAX_VIEWS + 1]
        own, up = np.flatnonzero(shot_of == number), up_of(judged)
        scale, by_eye_height = metres_per_unit(judged, up)
        start = poses[own[0]]
        if number:
            found_before = np.flatnonzero(~lost[: own[0]])
            before = poses[found_before[-1] if len(found_before) else 0]
            turn = space.levelled(before[:3, :3], track_up) @ space.levelled(start[:3, :3], up).T
        else:
            before, turn = np.eye(4), start[:3, :3].T
            track_up = turn @ up
        similarity = space.pose(scale * turn, before[:3, 3] - scale * turn @ start[:3, 3])
        poses[own] = _moved(poses[own], similarity, scale)
        moved = [
            replace(
                view,
                camera=Camera(
                    view.camera.projection, _moved(view.camera.world_from_camera, similarity, scale)
                ),
                points=space.moved(view.points, similarity).astype(np.float32),
            )
            for view in views
        ]
        shots.append(Shot(moved, by_eye_height, travels))
    last_found = np.maximum.accumulate(np.where(lost, 0, np.arange(len(lost))))
    return Trajectory(times_s, poses[last_found], shot_of, lost, shots, track_up)


def _moved(poses: np.ndarray, similarity: np.ndarray, scale: float) -> np.ndarray:
    moved = similarity @ poses
    moved[..., :3, :3] /= scale
    return moved
