"""Gives each solved shot its metres and its up, and joins the shots into one trajectory."""

from collections.abc import Sequence

import numpy as np

from hinter.analysis.camera.joining import Similarity, continuing
from hinter.analysis.camera.keyframe_view import scale_of, up_of
from hinter.analysis.camera.trajectory import SolvedShot, Trajectory

MAX_VIEWS = 200  # that scale and up are judged by


def levelled(
    times_s: np.ndarray,
    poses: np.ndarray,
    shot_of: np.ndarray,
    lost: np.ndarray,
    shots: Sequence[SolvedShot],
) -> Trajectory:
    """Poses and shots come in their own maps. A shot starts where the frame before it was."""
    poses = poses.copy()
    last_found = np.maximum.accumulate(np.where(lost, 0, np.arange(len(lost))))
    moved: list[SolvedShot] = []
    track_up = np.array([0.0, 0, 1])
    for number, shot in enumerate(shots):
        own = np.flatnonzero(shot_of == number)
        start = poses[own[0]]
        judged = shot.views[:: len(shot.views) // MAX_VIEWS + 1]
        up = up_of(judged)
        metres_per_unit, scaled_by = scale_of(judged, up)
        if moved:
            move = continuing(poses[last_found[own[0] - 1]], track_up, start, up, metres_per_unit)
        else:
            move = Similarity(start[:3, :3].T, metres_per_unit, start[:3, 3], np.zeros(3))
            track_up = move.rotation @ up
        moved.append(move.of_shot(shot)._replace(by_eye_height=scaled_by == "eye height"))
        poses[own] = move.of_poses(poses[own])
    return Trajectory(times_s, poses[last_found], shot_of, lost, moved, track_up)
