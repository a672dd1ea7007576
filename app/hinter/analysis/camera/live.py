"""Follows travel as frames come. A pose uses only frames up to its own, and is never revised."""

import bisect
import math
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from hinter.analysis.camera import pose_estimate
from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.keyframe_view import GUESS_WEIGHT, KeyframeView, up_of
from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate, Trouble
from hinter.analysis.camera.slam import parallax
from hinter.analysis.camera.slam.mapper import Mapper
from hinter.analysis.camera.slam.tracker import Found, TravelTracker
from hinter.analysis.depth.fusion import Sparse
from hinter.analysis.motion.motion import Motion
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.core.surface_anchor import SurfaceAnchor

REMEMBERED_FRAMES, REMEMBERED_FEET = 1800, 4000
FORMER_KEYFRAMES = 50  # of an earlier shot: enough to know it again, in a third of the memory
SAME_TIME_S = 0.5
EASE_S = 0.25  # in which the world glides to a track that is found again, or to a better foot
UP_VIEWS = 12
CHECK_EVERY_S = 0.09
SCALE_VIEWS = (5, 40)  # after so many it holds: if the ground has been seen, and if not
SCALE_EASE_S = 0.6


class _Station(NamedTuple):
    """Where the camera was, by a keyframe, so that it moves as that is refined."""

    time_s: float
    shot: int  # its number, so that its map can be freed
    serial: int
    keyframe_from_camera: np.ndarray


@dataclass
class _Standing:
    station: _Station
    views: object = None  # that its aim was found from
    aim: np.ndarray | None = None
    shown: np.ndarray | None = None


@dataclass
class _Surveyed:
    """What a shot's views say, kept until they change."""

    views: dict[int, KeyframeView] = field(default_factory=dict)
    up: np.ndarray = field(default_factory=lambda: np.array([0.0, 0, 1]))
    ground_point: np.ndarray | None = None
    gain: float = 1.0


@dataclass
class _Scale:
    """Metres for each unit of a shot's map. It settles over the first keyframes, and then holds."""

    shown: float = 0.0
    aim: float = 1.0
    by_eye_height: bool = False
    is_settled: bool = False


class LiveTrajectory:
    """For one epoch. Unless it `replays` a file, a foot from a time it never saw stands now."""

    def __init__(
        self, start: np.ndarray, worker: Executor | None, replays: bool, may_travel: bool
    ) -> None:
        self._tracker = TravelTracker(worker, may_travel, start, CHECK_EVERY_S, FORMER_KEYFRAMES)
        self._replays = replays
        self._stations: deque[_Station] = deque(maxlen=REMEMBERED_FRAMES)
        self._feet: dict[SurfaceAnchor, _Standing] = {}
        self._surveyed = _Surveyed()
        self._scales: WeakKeyDictionary[Mapper, _Scale] = WeakKeyDictionary()
        self._found: Found | None = None
        self._pose = start
        self._behind = np.zeros(6)  # the turn and the shift that the world has yet to glide
        self._lost_s = self._elapsed_s = 0.0

    def follow(self, frame: Frame, motion: Motion, prior: Callable[[], DepthPrior | None]) -> None:
        last, found = self._found, self._tracker.update(frame, lambda: motion, prior)
        self._found = found
        self._elapsed_s = max(frame.time_s - last.seen.time_s, 0.0) if last else 0.0
        self._lost_s = self._lost_s + max(self._elapsed_s, 1e-3) if found.lost else 0.0
        pose = found.seen.camera.world_from_camera
        if last and not found.lost and (last.lost or found.loops != last.loops):
            gap = space.inverse(pose) @ self._pose
            behind = np.r_[cv2.Rodrigues(gap[:3, :3])[0].ravel(), gap[:3, 3]]
            self._behind = behind * (found.shot is last.shot)
        if not found.lost:
            self._behind *= math.exp(-self._elapsed_s / EASE_S)
            self._pose = pose @ space.pose(cv2.Rodrigues(self._behind[:3])[0], self._behind[3:])
        if found.shot and found.keyframe:
            place = found.shot.number, found.keyframe.serial, found.keyframe_from_camera
            self._stations.append(_Station(frame.time_s, *place))

    def at(self, anchors: Collection[SurfaceAnchor]) -> PoseEstimate | None:
        """Of the last frame. None until there has been depth to start a map from."""
        if not (self._found and (shot := self._found.shot)):
            return None
        seen, surveyed = self._found.seen, self._survey(shot)
        places = (seen.pixels + 0.5) / seen.camera.projection.size
        weights = np.where(seen.triangulated, 1.0, GUESS_WEIGHT)
        anchor_poses = {foot: self._footing(foot, shot) for foot in anchors}
        scale = self._scales[shot]
        behind = scale.shown / scale.aim if scale.shown else 1.0
        if not (self._found.lost and scale.shown):  # while it is lost, the pose must hold
            scale.shown = scale.aim * behind ** math.exp(-self._elapsed_s / SCALE_EASE_S)
        travel = PoseEstimate(
            self._pose,
            surveyed.up,
            Sparse(places, seen.camera.distances(seen.positions), weights),
            shot.number,
            {foot: anchor_pose for foot, anchor_pose in anchor_poses.items() if anchor_pose},
            self._lost_s,
            surveyed.ground_point,
            surveyed.gain,
            scale.by_eye_height,
            travels=self._tracker.travelling,
            trouble=self._trouble(self._found),
        )
        return travel.scaled(scale.shown)

    def _trouble(self, found: Found) -> Trouble | None:
        if found.lost:
            return "lost" if any(len(v.points) for v in self._surveyed.views.values()) else "bare"
        if self._tracker.zoomed:
            return "zoom"
        return "bare" if len(found.seen.ids) < parallax.MIN_POINTS / 2 else None

    def _survey(self, shot: Mapper) -> _Surveyed:
        if (views := shot.views) is not self._surveyed.views:
            newest = list(views.values())[: -UP_VIEWS - 1 : -1]
            self._surveyed = _Surveyed(
                views,
                up_of(newest),
                pose_estimate.ground_point_of(newest),
                newest[0].depth.gain,
            )
            if not (scale := self._scales.setdefault(shot, _Scale())).is_settled:
                scale.aim, scale.by_eye_height = pose_estimate.metres_per_unit(
                    newest, self._surveyed.up
                )
                scale.is_settled = len(views) >= SCALE_VIEWS[not scale.by_eye_height]
        return self._surveyed

    def _footing(self, foot: SurfaceAnchor, shot: Mapper) -> AnchorPose | None:
        if foot not in self._feet:
            if not (station := self._station_at(foot.time_s)):
                return None
            self._feet[foot] = _Standing(station)
        standing = self._feet[foot] = self._feet.pop(foot)
        if len(self._feet) > REMEMBERED_FEET:
            del self._feet[next(iter(self._feet))]
        time_s, own_shot, serial, keyframe_from_camera = standing.station
        views = self._surveyed.views
        if standing.views is not views and serial in views:
            lens, pose = views[serial].camera.projection, views[serial].camera.world_from_camera
            near = pose_estimate.nearby(list(views.values()), time_s)
            up = self._surveyed.up if shot.travels else up_of(near)
            aim = pose_estimate.foot_pose(foot, Camera(lens, pose @ keyframe_from_camera), near, up)
            standing.views, standing.aim = views, standing.aim if aim is None else aim
        if standing.aim is None:
            return None
        shown = standing.aim if standing.shown is None else standing.shown
        eased = standing.aim + (shown - standing.aim) * math.exp(-self._elapsed_s / EASE_S)
        standing.shown = space.pose(
            space.levelled(eased[:3, :3], _unit(eased[:3, 2])), eased[:3, 3]
        )
        return AnchorPose(standing.shown, own_shot)

    def _station_at(self, time_s: float) -> _Station | None:
        stations = self._stations
        after = bisect.bisect_left(stations, time_s, key=lambda station: station.time_s)
        around = (stations[i] for i in (after - 1, after) if 0 <= i < len(stations))
        nearest = min(around, key=lambda station: abs(station.time_s - time_s))
        if not self._replays:
            return nearest if abs(nearest.time_s - time_s) < SAME_TIME_S else stations[-1]
        has_come = time_s <= stations[-1].time_s + 1e-3
        return nearest if has_come and abs(nearest.time_s - time_s) < SAME_TIME_S else None


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
