"""Keeps anchors on their surfaces in a live map, which goes on changing under them."""

import bisect
import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hinter.analysis.camera.anchors.surfaces import anchor_pose
from hinter.analysis.camera.keyframe_view import KeyframeView, nearest_in_time, up_of
from hinter.analysis.camera.pose_estimate import AnchorPose
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.surface_anchor import SurfaceAnchor

REMEMBERED_FRAMES = 1800
REMEMBERED_ANCHORS = 4000  # a drag leaves many behind
SAME_TIME_S = 0.5
EASE_S = 0.25  # in which an anchor glides to a better estimate


class RelativePose(NamedTuple):
    """A camera relative to a keyframe, so that it moves as that is adjusted."""

    time_s: float
    shot: int  # its map's number, so that the map can be freed
    keyframe: int  # its serial
    keyframe_from_camera: np.ndarray


@dataclass
class _Placed:
    camera: RelativePose
    views: object = None  # that its aim was found from
    aim: np.ndarray | None = None
    shown: np.ndarray | None = None


class LiveAnchors:
    """Unless the source `replays` a file, an anchor from a time that was not seen is placed now."""

    def __init__(self, replays: bool) -> None:
        self._replays = replays
        self._cameras: deque[RelativePose] = deque(maxlen=REMEMBERED_FRAMES)
        self._placed: dict[SurfaceAnchor, _Placed] = {}

    def note(self, camera: RelativePose) -> None:
        if self._cameras and self._cameras[-1].time_s == camera.time_s:
            self._cameras.pop()
        self._cameras.append(camera)

    def pose_of(
        self,
        anchor: SurfaceAnchor,
        views: dict[int, KeyframeView],
        up: np.ndarray | None,
        elapsed_s: float,
    ) -> AnchorPose | None:
        """`views` are the current map's. With no `up`, those near the anchor's time give it."""
        if not (placed := self._placed_for(anchor)):
            return None
        then = placed.camera
        if placed.views is not views and then.keyframe in views:
            placed.views = views
            keyframe = views[then.keyframe].camera
            pose = keyframe.world_from_camera @ then.keyframe_from_camera
            near = nearest_in_time(list(views.values()), then.time_s)
            up = up_of(near) if up is None else up
            if (
                aim := anchor_pose(anchor, Camera(keyframe.projection, pose), near, up)
            ) is not None:
                placed.aim = aim
        if placed.aim is None:
            return None
        shown = placed.aim if placed.shown is None else placed.shown
        eased = placed.aim + (shown - placed.aim) * math.exp(-elapsed_s / EASE_S)
        eased_up = eased[:3, 2] / np.linalg.norm(eased[:3, 2])
        placed.shown = space.pose(space.levelled(eased[:3, :3], eased_up), eased[:3, 3])
        return AnchorPose(placed.shown, then.shot)

    def _placed_for(self, anchor: SurfaceAnchor) -> _Placed | None:
        """The anchors that were asked for longest ago are forgotten first."""
        if not (placed := self._placed.pop(anchor, None)):
            if not (camera := self._camera_at(anchor.time_s)):
                return None
            placed = _Placed(camera)
        self._placed[anchor] = placed
        if len(self._placed) > REMEMBERED_ANCHORS:
            del self._placed[next(iter(self._placed))]
        return placed

    def _camera_at(self, time_s: float) -> RelativePose | None:
        cameras = self._cameras
        after = bisect.bisect_left(cameras, time_s, key=lambda camera: camera.time_s)
        around = (cameras[i] for i in (after - 1, after) if 0 <= i < len(cameras))
        nearest = min(around, key=lambda camera: abs(camera.time_s - time_s))
        was_seen = abs(nearest.time_s - time_s) < SAME_TIME_S
        if not self._replays:
            return nearest if was_seen else cameras[-1]
        has_come = time_s <= cameras[-1].time_s + 1e-3
        return nearest if has_come and was_seen else None
