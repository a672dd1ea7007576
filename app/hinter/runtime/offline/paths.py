"""A camera's path through a source, from a solve or as the window would follow it."""

from collections.abc import Iterable

import numpy as np

from hinter.analysis.camera.pose_estimate import EYE_HEIGHT_M
from hinter.analysis.camera.trajectory import Trajectory
from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.frame import Frame
from hinter.output.camera_path import CameraPath
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings


def solved_path(track: Trajectory, lens: Projection, settings: Settings) -> CameraPath:
    scale = settings.camera.eye_height_m / EYE_HEIGHT_M if track.shots[0].by_eye_height else 1
    poses = track.poses.copy()
    poses[:, :3, 3] *= scale * settings.occlusion.depth_scale
    return CameraPath(track.times_s, _upright(poses, track.up), lens)


def live_path(frames: Iterable[Frame], settings: Settings) -> tuple[CameraPath, np.ndarray]:
    """And which frames were lost. Up and the scale are the first frame's: nothing is revised."""
    times_s, poses, lost = [], [np.eye(4)], []
    with offline_pipeline(settings.changed({"scene.name": "empty"})) as pipeline:
        pipeline.require_depth()
        pipeline.want_ground(True)
        first, origin, epoch = None, np.eye(4), None
        for state in states(pipeline, frames):
            first, analysis = first or state, state.analysis
            if state.frame.epoch != epoch:  # tracking starts again after a change of size
                origin, epoch = poses[-1], state.frame.epoch
            assert analysis.pose_estimate and first.analysis.pose_estimate
            pose, rescaled = analysis.pose_estimate.pose.copy(), analysis.pose_estimate.scale
            pose[:3, 3] *= (
                settings.occlusion.depth_scale * first.analysis.pose_estimate.scale / rescaled
            )
            times_s.append(state.frame.time_s)
            poses.append(origin @ pose)
            lost.append(analysis.track.lost)
    assert first and first.analysis.pose_estimate
    upright = _upright(np.array(poses[1:]), first.analysis.pose_estimate.up)
    return CameraPath(np.array(times_s), upright, first.frame.file_projection), np.array(lost)


def _upright(poses: np.ndarray, up: np.ndarray) -> np.ndarray:
    return space.pose(space.levelled(poses[0, :3, :3], up).T) @ poses
