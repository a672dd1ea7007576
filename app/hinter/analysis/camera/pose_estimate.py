"""What a map tells of one frame, be it live or solved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from hinter.analysis.camera.depth_prior import STEEP_DEG
from hinter.analysis.camera.keyframe_depth import KeyframeDepth
from hinter.analysis.camera.keyframe_view import LEVEL_COSINE
from hinter.analysis.depth.fusion import Sparse
from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.surface_anchor import SurfaceAnchor

GROUND_PERCENTILE = 75  # of the landmarks' drops below the camera: things stand on the ground
CAMERA_UP = np.array([0.0, 0, 1])
Trouble = Literal["lost", "bare", "zoom"]


class AnchorPose(NamedTuple):
    """An anchor's axes have z up, and y where the camera headed at the anchor's time."""

    track_from_anchor: np.ndarray
    shot: int


class SolvedPose(NamedTuple):
    """The little of a `PoseEstimate` that is quick to read from a solve."""

    pose: np.ndarray  # in the map's own unit
    shot: int
    is_lost: bool


@dataclass(frozen=True, eq=False)
class PoseEstimate:
    """Everything is in the track's axes."""

    pose: np.ndarray
    up: np.ndarray
    sparse: Sparse
    shot: int = 0
    anchor_poses: Mapping[SurfaceAnchor, AnchorPose] = field(default_factory=dict)  # if known
    lost_s: float = 0.0  # for how long the pose has only been repeated
    ground_point: np.ndarray | None = None  # any one on the ground
    gain: float = 1.0  # from the network's depth to the track's, where no landmark says better
    by_eye_height: bool = False  # whether its metres rest on the camera's height above the ground
    keyframe_depths: Sequence[tuple[KeyframeDepth, float]] = ()  # weighted, and before `scale`
    scale: float = 1.0  # by which the map's own unit has been multiplied
    travels: bool = False  # parallax has been seen, in this shot
    solved: bool = False
    trouble: Trouble | None = None

    def scaled(self, factor: float) -> "PoseEstimate":
        def stretched(pose: np.ndarray) -> np.ndarray:
            return space.pose(pose[:3, :3], pose[:3, 3] * factor)

        return replace(
            self._with_poses(stretched),
            sparse=self.sparse._replace(distances=self.sparse.distances * factor),
            gain=self.gain * factor,
            scale=self.scale * factor,
        )

    def rotated(self, rotation: np.ndarray) -> "PoseEstimate":
        """Into other axes. It must have no keyframe depths."""
        moved = self._with_poses(lambda pose: space.pose(rotation) @ pose)
        return replace(moved, up=rotation @ self.up)

    def with_up(self, up: np.ndarray, lens: Projection) -> "PoseEstimate":
        """If the ground that was found is not level by that, the landmarks give its height."""
        ground_point = self.ground_point
        if ground_point is None or up @ self.up < LEVEL_COSINE:
            downward = -lens.rays_at(self.sparse.places) @ (up @ self.pose[:3, :3])
            drops = (downward * self.sparse.distances)[downward > 0]
            if len(drops):
                ground_point = self.pose[:3, 3] - up * np.percentile(drops, GROUND_PERCENTILE)
        upright = {
            anchor: AnchorPose(space.pose(space.levelled(pose[:3, :3], up), pose[:3, 3]), shot)
            for anchor, (pose, shot) in self.anchor_poses.items()
        }
        return replace(self, up=up, anchor_poses=upright, ground_point=ground_point)

    def _with_poses(self, change: Callable[[np.ndarray], np.ndarray]) -> "PoseEstimate":
        point = self.ground_point
        return replace(
            self,
            pose=change(self.pose),
            anchor_poses={a: AnchorPose(change(p), s) for a, (p, s) in self.anchor_poses.items()},
            ground_point=None if point is None else change(space.pose(np.eye(3), point))[:3, 3],
        )


class GivenTilt(NamedTuple):
    """What the user says of the first frame. It overrules the ground that the map shows."""

    pitch_deg: float
    roll_deg: float | None = None

    @property
    def if_steep(self) -> "GivenTilt | None":
        """Only a steep view changes how a map is made. Any other tilt applies as that is read."""
        return self if self.pitch_deg <= STEEP_DEG else None

    def up(self, found: np.ndarray = CAMERA_UP) -> np.ndarray:
        """In the first camera's axes. With no roll given, that of the up that was found holds."""
        roll_deg = self.roll_deg or np.degrees(np.arctan2(-found[0], found[2]))
        return space.rotation(0.0, self.pitch_deg, roll_deg)[2]
