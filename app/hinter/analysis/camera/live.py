"""Reads a live map for each frame that is shown: its up, its metres, and its anchors."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from hinter.analysis.camera.anchors.live import LiveAnchors, RelativePose
from hinter.analysis.camera.keyframe_view import (
    PRIOR_WEIGHT,
    KeyframeView,
    ground_point_of,
    scale_of,
    up_of,
)
from hinter.analysis.camera.pose_estimate import PoseEstimate, Trouble
from hinter.analysis.camera.slam import parallax
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.slam.observations import Observations
from hinter.analysis.camera.tracker import TrackedPose, TrackingState
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.scale import Scale
from hinter.core.surface_anchor import SurfaceAnchor

NEWEST_VIEWS = 12  # that up and scale are judged by
# The scale holds after so many keyframes: if it rests on the ground, and if not.
SCALE_VIEWS_BY_GROUND = 5
SCALE_VIEWS = 40
SCALE_EASE_S = 0.5
JUST_LOST_S = 1e-3


@dataclass
class _Survey:
    """What a map's views say, kept until they change."""

    views: dict[int, KeyframeView] = field(default_factory=dict)
    up: np.ndarray = field(default_factory=lambda: np.array([0.0, 0, 1]))
    ground_point: np.ndarray | None = None
    gain: float = 1.0
    scale: Scale = field(default_factory=Scale)
    shown_scale: Scale = field(default_factory=Scale)
    scale_holds: bool = False

    def renew(self, views: dict[int, KeyframeView]) -> None:
        newest = list(reversed(views.values()))[:NEWEST_VIEWS]
        self.views = views
        self.up = up_of(newest)
        self.ground_point = ground_point_of(newest)
        self.gain = newest[0].depth.gain
        if not self.scale_holds:
            self.scale = scale_of(newest, self.up)
            by_ground = self.scale.scaled_by == "eye height"
            self.scale_holds = len(views) >= (SCALE_VIEWS_BY_GROUND if by_ground else SCALE_VIEWS)


class LiveTrajectory:
    """A pose uses only frames up to its own, and is never revised."""

    def __init__(self, replays: bool) -> None:
        self._anchors = LiveAnchors(replays)
        self._surveys: WeakKeyDictionary[Mapper, _Survey] = WeakKeyDictionary()
        self._lost_s = 0.0

    def at(
        self,
        tracked: TrackedPose,
        pose: np.ndarray,
        elapsed_s: float,
        anchors: Collection[SurfaceAnchor],
    ) -> PoseEstimate | None:
        """In the tracker's axes. `pose` is the one that is drawn with. Frames come in order."""
        if not (mapper := tracked.shot.mapper):
            return None
        is_lost = tracked.state is TrackingState.LOST
        self._lost_s = max(self._lost_s + elapsed_s, JUST_LOST_S) if is_lost else 0.0
        survey = self._surveys.setdefault(mapper, _Survey())
        if (views := mapper.views) is not survey.views:
            survey.renew(views)
        share = 0.0 if is_lost else 1 - math.exp(-elapsed_s / SCALE_EASE_S)
        survey.shown_scale = survey.shown_scale.toward(survey.scale, share)

        self._anchors.note(_relative_pose(tracked, mapper.number, views))
        up = survey.up if tracked.shot.travels else None
        poses = {anchor: self._anchors.pose_of(anchor, views, up, elapsed_s) for anchor in anchors}
        estimate = PoseEstimate(
            pose=pose,
            up=survey.up,
            sparse=_sparse_of(tracked.observations),
            shot=mapper.number,
            anchor_poses={anchor: found for anchor, found in poses.items() if found},
            lost_s=self._lost_s,
            ground_point=survey.ground_point,
            gain=survey.gain,
            by_eye_height=survey.scale.scaled_by == "eye height",
            travels=tracked.shot.travels,
            trouble=_trouble(tracked, views),
        )
        return estimate.scaled(survey.shown_scale.metres_per_unit)


def _relative_pose(tracked: TrackedPose, shot: int, views: dict[int, KeyframeView]) -> RelativePose:
    if tracked.keyframe:
        serial = tracked.keyframe.serial
        return RelativePose(tracked.time_s, shot, serial, tracked.keyframe_from_camera)
    # The frame was held back, and tracked before the map began. The first keyframe never moves.
    serial, first = next(iter(views.items()))
    return RelativePose(tracked.time_s, shot, serial, first.camera.camera_from_world @ tracked.pose)


def _sparse_of(seen: Observations | None) -> Sparse:
    if not seen:
        return Sparse(np.empty((0, 2)), np.empty(0), np.empty(0))
    uv = (seen.pixels + 0.5) / seen.camera.projection.size
    weights = np.where(seen.triangulated, 1.0, PRIOR_WEIGHT)
    return Sparse(uv, seen.camera.distances(seen.positions), weights)


def _trouble(tracked: TrackedPose, views: dict[int, KeyframeView]) -> Trouble | None:
    if not tracked.state.has_pose:
        return "lost" if any(len(view.points) for view in views.values()) else "bare"
    if tracked.zoomed:
        return "zoom"
    seen = tracked.observations
    return "bare" if seen and seen.count < parallax.MIN_POINTS / 2 else None
