"""A whole file's solve. It holds no pictures, and any frame can be read from it in any order."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.anchors.live import REMEMBERED_ANCHORS
from hinter.analysis.camera.anchors.surfaces import anchor_pose
from hinter.analysis.camera.keyframe_depth import KeyframeDepth, seen_from
from hinter.analysis.camera.keyframe_view import (
    NEARBY_VIEWS,
    KeyframeView,
    ground_point_of,
    nearest_in_time,
    sparse_of,
)
from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate, SolvedPose, Trouble
from hinter.analysis.depth.fusion import Sparse
from hinter.core.camera import Camera, Projection
from hinter.core.surface_anchor import SurfaceAnchor


class SolvedShot(NamedTuple):
    """The frames that share one map. Things stand in only one shot."""

    views: Sequence[KeyframeView]  # in the order of time
    by_eye_height: bool = False
    travels: bool = False
    keyframe_depths: Sequence[KeyframeDepth] = ()


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Its axes are the first camera's, and its unit is a metre at `scale.EYE_HEIGHT_M`."""

    times_s: np.ndarray
    poses: np.ndarray  # track-from-camera, for each frame
    shot_of: np.ndarray
    lost: np.ndarray  # whether the frame only repeats the last pose
    shots: Sequence[SolvedShot]
    up: np.ndarray
    found_fov_deg: float | None = None
    distortion: float = 0.0  # of the lens that it was solved with
    zooms: bool = False
    _anchor_poses: dict[SurfaceAnchor, AnchorPose | None] = field(default_factory=dict, init=False)

    def frame_at(self, time_s: float) -> int:
        """The index of the frame that shows at that time."""
        return max(int(np.searchsorted(self.times_s, time_s + 1e-4)) - 1, 0)

    def pose_at(self, time_s: float) -> SolvedPose:
        index = self.frame_at(time_s)
        return SolvedPose(self.poses[index], int(self.shot_of[index]), bool(self.lost[index]))

    def at(
        self, time_s: float, lens: Projection, anchors: Collection[SurfaceAnchor] = ()
    ) -> PoseEstimate:
        index = self.frame_at(time_s)
        camera = Camera(lens, self.poses[index])
        shot = int(self.shot_of[index])
        views = self._views_near(shot, time_s)
        trouble: Trouble | None = "zoom" if self.zooms else None
        lost_s = 0.0
        if not any(len(view.points) for view in views):
            trouble = "bare"
        elif lost_s := self.times_s[index] - self._last_found_s[index]:
            trouble = "lost"
        poses = {anchor: self._pose_of(anchor, lens) for anchor in anchors}
        return PoseEstimate(
            pose=camera.world_from_camera,
            up=self.up,
            sparse=_between(views, camera, time_s),
            shot=shot,
            anchor_poses={anchor: pose for anchor, pose in poses.items() if pose},
            lost_s=lost_s,
            ground_point=ground_point_of(views),
            gain=views[0].depth.gain,
            by_eye_height=self.shots[0].by_eye_height,
            keyframe_depths=self._depths_around(shot, time_s),
            travels=self.shots[shot].travels,
            solved=True,
            trouble=trouble,
        )

    @cached_property
    def _last_found_s(self) -> np.ndarray:
        return np.maximum.accumulate(np.where(self.lost, self.times_s[0], self.times_s))

    def _views_near(self, shot: int, time_s: float) -> list[KeyframeView]:
        views = self.shots[shot].views
        after = bisect.bisect(views, time_s, key=lambda view: view.time_s)
        return nearest_in_time(views[max(after - NEARBY_VIEWS, 0) : after + NEARBY_VIEWS], time_s)

    def _depths_around(self, shot: int, time_s: float) -> list[tuple[KeyframeDepth, float]]:
        """The ones before and after, each with a weight that fades as its time recedes."""
        depths = self.shots[shot].keyframe_depths
        after = bisect.bisect(depths, time_s, key=lambda depth: depth.time_s)
        around = depths[max(after - 1, 0) : after + 1]
        return [(depth, 1 / (abs(depth.time_s - time_s) + 0.01)) for depth in around]

    def _stereo_at(self, time_s: float, camera: Camera, shot: int) -> np.ndarray | None:
        if not (depths := self._depths_around(shot, time_s)):
            return None
        lens = camera.projection.resized(depths[0][0].camera.projection.size)
        return seen_from(Camera(lens, camera.world_from_camera), depths)

    def _pose_of(self, anchor: SurfaceAnchor, lens: Projection) -> AnchorPose | None:
        if len(self._anchor_poses) > REMEMBERED_ANCHORS:
            self._anchor_poses.clear()
        if anchor not in self._anchor_poses:
            index = self.frame_at(anchor.time_s)
            camera = Camera(lens, self.poses[index])
            shot = int(self.shot_of[index])
            views = self._views_near(shot, anchor.time_s)
            stereo = self._stereo_at(anchor.time_s, camera, shot)
            pose = anchor_pose(anchor, camera, views, self.up, stereo)
            self._anchor_poses[anchor] = None if pose is None else AnchorPose(pose, shot)
        return self._anchor_poses[anchor]


def _between(views: Sequence[KeyframeView], camera: Camera, time_s: float) -> Sparse:
    """The points of the keyframes before and after, each fading as its time recedes."""
    before = next((view for view in views if view.time_s <= time_s), views[0])
    after = next((view for view in views if view.time_s > time_s), before)
    span_s = after.time_s - before.time_s
    share = (time_s - before.time_s) / span_s if span_s else 0.5
    first, second = (sparse_of(camera, view.points, view.triangulated) for view in (before, after))
    return Sparse(
        np.concatenate([first.places, second.places]),
        np.concatenate([first.distances, second.distances]),
        np.concatenate([first.weights * (1 - share), second.weights * share]),
    )
