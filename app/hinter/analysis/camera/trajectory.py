"""A whole file's solve. It holds no pictures, and any frame can be read from it in any order."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.camera import pose_estimate
from hinter.analysis.camera.keyframe_depth import KeyframeDepth, seen_from
from hinter.analysis.camera.keyframe_view import KeyframeView, sparse_of
from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate
from hinter.analysis.depth.fusion import Sparse
from hinter.core.camera import Camera, Projection
from hinter.core.surface_anchor import SurfaceAnchor

REMEMBERED_FEET = 4000


class Shot(NamedTuple):
    """The frames that share one map. Things stand in only one shot."""

    views: Sequence[KeyframeView]  # in the order of time
    by_eye_height: bool = False
    travels: bool = False
    keyframe_depths: Sequence[KeyframeDepth] = ()


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Its axes are the first camera's, and its unit is a metre at `route.EYE_HEIGHT_M`."""

    times_s: np.ndarray
    poses: np.ndarray  # track-from-camera, for each frame
    shot_of: np.ndarray
    lost: np.ndarray  # whether the frame only repeats the last pose
    shots: Sequence[Shot]
    up: np.ndarray
    found_fov_deg: float | None = None
    zooms: bool = False
    is_dense: bool = False  # its shots have their reliefs
    _footings: dict[SurfaceAnchor, AnchorPose | None] = field(default_factory=dict, init=False)

    def frame_at(self, time_s: float) -> int:
        """The one that shows then."""
        return max(int(np.searchsorted(self.times_s, time_s + 1e-4)) - 1, 0)

    def at(
        self, time_s: float, lens: Projection, anchors: Collection[SurfaceAnchor] = ()
    ) -> PoseEstimate:
        index = self.frame_at(time_s)
        camera, number = Camera(lens, self.poses[index]), int(self.shot_of[index])
        views = self._nearby(number, time_s)
        sparse = _between(views, camera, time_s)
        is_bare = not any(len(view.points) for view in views)
        lost_s = 0.0 if is_bare else self.times_s[index] - self._last_found_s[index]
        anchor_poses = {foot: self._footing(foot, lens) for foot in anchors}
        return PoseEstimate(
            camera.world_from_camera,
            self.up,
            sparse,
            number,
            {foot: anchor_pose for foot, anchor_pose in anchor_poses.items() if anchor_pose},
            lost_s,
            pose_estimate.ground_point_of(views),
            views[0].depth.gain,
            self.shots[0].by_eye_height,
            self._reliefs(number, time_s),
            travels=self.shots[number].travels,
            solved=True,
            trouble="bare" if is_bare else "lost" if lost_s else "zoom" if self.zooms else None,
        )

    @cached_property
    def _last_found_s(self) -> np.ndarray:
        return np.maximum.accumulate(np.where(self.lost, self.times_s[0], self.times_s))

    def _nearby(self, shot: int, time_s: float) -> list[KeyframeView]:
        views, reach = self.shots[shot].views, pose_estimate.NEARBY_VIEWS
        after = bisect.bisect(views, time_s, key=lambda view: view.time_s)
        return pose_estimate.nearby(views[max(after - reach, 0) : after + reach], time_s)

    def _reliefs(self, shot: int, time_s: float) -> list[tuple[KeyframeDepth, float]]:
        """The ones before and after, each fading as its time recedes."""
        keyframe_depths = self.shots[shot].keyframe_depths
        after = bisect.bisect(
            keyframe_depths, time_s, key=lambda keyframe_depth: keyframe_depth.time_s
        )
        around = keyframe_depths[max(after - 1, 0) : after + 1]
        return [
            (keyframe_depth, 1 / (abs(keyframe_depth.time_s - time_s) + 0.01))
            for keyframe_depth in around
        ]

    def _by_relief(self, foot: SurfaceAnchor, camera: Camera, shot: int) -> float | None:
        """The foot's distance, if most of what is just around it has one."""
        if not (keyframe_depths := self._reliefs(shot, foot.time_s)):
            return None
        lens = camera.projection.resized(keyframe_depths[0][0].camera.projection.size)
        inverse = seen_from(Camera(lens, camera.world_from_camera), keyframe_depths)
        around = cv2.getRectSubPix(
            inverse, (5, 5), (np.multiply(foot.place, lens.size).astype(int)).tolist()
        )
        return 1 / float(np.median(around[around > 0])) if np.mean(around > 0) > 0.5 else None

    def _footing(self, foot: SurfaceAnchor, lens: Projection) -> AnchorPose | None:
        if len(self._footings) > REMEMBERED_FEET:  # a drag leaves many behind
            self._footings.clear()
        if foot not in self._footings:
            index = self.frame_at(foot.time_s)
            camera, shot = Camera(lens, self.poses[index]), int(self.shot_of[index])
            views, distance = self._nearby(shot, foot.time_s), self._by_relief(foot, camera, shot)
            pose = pose_estimate.foot_pose(foot, camera, views, self.up, distance)
            self._footings[foot] = None if pose is None else AnchorPose(pose, shot)
        return self._footings[foot]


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
