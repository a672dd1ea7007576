"""What a live track and a solved one both tell, and what follows from that for one frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from hinter.analysis.camera.anchors.surfaces import surface_point
from hinter.analysis.camera.keyframe_depth import KeyframeDepth
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.analysis.depth.fusion import Sparse
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.surface_anchor import SurfaceAnchor

EYE_HEIGHT_M = 1.5  # that tracks are scaled by. Another setting rescales them as they are read
NEARBY_VIEWS = 7
LEVEL_DEG = 12.0  # a view's ground counts if it is so near to level
Trouble = Literal["lost", "bare", "zoom"]


class AnchorPose(NamedTuple):
    """A foot's axes have z up, and y where the camera headed at the foot's time."""

    track_from_anchor: np.ndarray
    shot: int


@dataclass(frozen=True, eq=False)
class PoseEstimate:
    """One frame of a route, in the track's axes."""

    pose: np.ndarray
    up: np.ndarray
    sparse: Sparse
    shot: int = 0
    anchor_poses: Mapping[SurfaceAnchor, AnchorPose] = field(default_factory=dict)
    lost_s: float = 0.0  # for how long the pose has only been repeated
    ground_point: np.ndarray | None = None  # any one on the ground
    gain: float = 1.0  # from the network's depth to the track's, where no point says better
    by_eye_height: bool = False  # the scale is
    keyframe_depths: Sequence[tuple[KeyframeDepth, float]] = ()  # weighted, and before `scale`
    scale: float = 1.0
    travels: bool = False  # parallax has been seen, in this shot
    solved: bool = False
    trouble: Trouble | None = None

    def scaled(self, factor: float) -> "PoseEstimate":
        def stretched(pose: np.ndarray) -> np.ndarray:
            return space.pose(pose[:3, :3], pose[:3, 3] * factor)

        return replace(
            self,
            pose=stretched(self.pose),
            sparse=self.sparse._replace(distances=self.sparse.distances * factor),
            anchor_poses={
                f: AnchorPose(stretched(pose), shot)
                for f, (pose, shot) in self.anchor_poses.items()
            },
            ground_point=None if self.ground_point is None else self.ground_point * factor,
            gain=self.gain * factor,
            scale=self.scale * factor,
        )


def nearby(views: Sequence[KeyframeView], time_s: float) -> list[KeyframeView]:
    return sorted(views, key=lambda view: abs(view.time_s - time_s))[:NEARBY_VIEWS]


def foot_pose(
    foot: SurfaceAnchor,
    camera: Camera,
    views: Sequence[KeyframeView],
    up: np.ndarray,
    known: float | None = None,
) -> np.ndarray | None:
    """`camera` is that of the foot's time."""
    point = surface_point(camera, foot.place, views, known)
    return None if point is None else space.pose(space.levelled(camera.rotation, up), point)


def ground_point_of(views: Sequence[KeyframeView]) -> np.ndarray | None:
    for view in views:
        if plane := view.ground:
            return view.camera.position - view.camera.rotation @ plane.normal * plane.distance
    return None


def metres_per_unit(views: Sequence[KeyframeView], up: np.ndarray) -> tuple[float, bool]:
    """And whether that is by the eye's height. A head, or a model's own unit, may say instead."""
    by_network = float(np.median([1 / view.depth.gain for view in views]))
    ways = [view.prior.scaled_by for view in views]
    if "model" in ways or ways.count("head") > len(ways) / 2:
        return by_network, False
    heights = [
        view.ground.distance
        for view in views
        if view.ground
        and (view.camera.rotation @ view.ground.normal) @ up > np.cos(np.radians(LEVEL_DEG))
    ]
    if heights:
        return EYE_HEIGHT_M / float(np.median(heights)), True
    return by_network, "eye height" in ways
