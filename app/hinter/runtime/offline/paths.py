"""A camera's path through a source, from a solve or as the window would follow it."""

from collections.abc import Iterable

import numpy as np

from hinter.analysis import scale
from hinter.analysis.camera.trajectory import Trajectory
from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.frame import Frame
from hinter.output.camera_path import CameraPath
from hinter.pipeline.requests import given_tilt
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings


def solved_path(track: Trajectory, lens: Projection, settings: Settings) -> CameraPath:
    poses = track.poses.copy()
    poses[:, :3, 3] *= scale.rescaling(track.shots[0].by_eye_height, settings.camera.eye_height_m)
    poses[:, :3, 3] *= settings.occlusion.depth_scale
    upright = _upright(poses, track.up)
    if tilt := given_tilt(settings):  # It tells only of the first shot. The others go on from that.
        own = np.flatnonzero(track.shot_of == 0)
        as_given = _upright(poses[own], tilt.up(track.up))
        seam = np.argmax(track.shot_of != 0) - 1
        upright[:, :3, 3] += as_given[seam, :3, 3] - upright[seam, :3, 3]
        upright[own] = as_given
    return CameraPath(track.times_s, upright, lens)


def live_path(frames: Iterable[Frame], settings: Settings) -> tuple[CameraPath, np.ndarray]:
    """Returns the path, and which frames were lost. Up and the scale are the first frame's."""
    times_s = []
    poses = [np.eye(4)]
    lost = []
    first = None
    origin = np.eye(4)
    epoch = None
    with offline_pipeline(settings.changed({"scene.name": "empty"})) as pipeline:
        pipeline.require_depth()
        pipeline.want_ground(True)
        for state in states(pipeline, frames):
            estimate = state.analysis.pose_estimate
            assert estimate
            if not first:
                first = estimate
                lens = state.frame.file_projection
            if state.frame.epoch != epoch:  # tracking starts again after a change of size
                origin = poses[-1]
                epoch = state.frame.epoch
            pose = estimate.pose.copy()
            pose[:3, 3] *= settings.occlusion.depth_scale * first.scale / estimate.scale
            times_s.append(state.frame.time_s)
            poses.append(origin @ pose)
            lost.append(state.analysis.track.lost)
    assert first
    upright = _upright(np.array(poses[1:]), first.up)
    return CameraPath(np.array(times_s), upright, lens), np.array(lost)


def _upright(poses: np.ndarray, up: np.ndarray) -> np.ndarray:
    return space.pose(space.levelled(poses[0, :3, :3], up).T) @ poses
