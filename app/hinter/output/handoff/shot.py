"""Gathers what moves in a shot, frame by frame, in one world: z is up, and the ground is at 0."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from hinter.analysis.camera.keyframe_view import PRIOR_WEIGHT
from hinter.compose.packet import DrawItem, RenderPacket
from hinter.compose.probing import distances_at_m
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.images import values_at
from hinter.loaders.mesh import Placement

FIRST_FRAME = 1001
POINTS_EVERY = 15  # frames
MAX_POINTS = 50_000
DEPTH_POINTS = (np.dstack(np.meshgrid(range(64), range(36))).reshape(-1, 2) + 0.5) / (64, 36)
# Gives an item's triangles at a time, placed in the object's own axes.
Shape = Callable[[DrawItem, float], Sequence[Placement]]


@dataclass
class ObjectTrack:
    """One object, in those frames that show it."""

    shape: Shape
    frames: list[int] = field(default_factory=list)
    poses: list[np.ndarray] = field(default_factory=list)  # world-from-object
    placements: list[Sequence[Placement]] = field(default_factory=list)


class RecordedShot:
    """`shape_of` is asked once for each object. It gives None for one that has no triangles."""

    def __init__(self, rate_hz: float, shape_of: Callable[[DrawItem], Shape | None]) -> None:
        self.rate_hz = rate_hz
        self.poses: list[np.ndarray] = []  # world-from-camera
        self.lenses: list[Projection] = []
        self.objects: dict[str, ObjectTrack] = {}
        self.feet_m: list[np.ndarray] = []
        self.ambient = np.ones(3)  # the sky's radiance
        self.sun: tuple[np.ndarray, np.ndarray, float] | None = None  # as a `DistantLight`
        self._shape_of = shape_of
        self._points = np.empty((0, 6))  # positions, and sRGB colours
        self._from_the_state = np.eye(4)

    @property
    def times_s(self) -> np.ndarray:
        """Other programs count frames, so they are even, whatever the source's own times."""
        return np.arange(len(self.poses)) / self.rate_hz

    @property
    def points_m(self) -> np.ndarray:
        return self._points[:, :3]

    @property
    def point_colours(self) -> np.ndarray:
        return self._points[:, 3:]

    def add(self, state: FrameState, packet: RenderPacket, lens: Projection) -> None:
        """`lens` is that of the output's picture, with any bars."""
        number = len(self.poses)
        if not number:
            self._from_the_state = _world_from_the_states(state)
        pose = self._from_the_state @ state.camera.world_from_camera
        if number % POINTS_EVERY == 0:
            self._add_points(state, packet, pose)
        pose = space.mirrored(pose) if state.mirrored else pose
        self.poses.append(pose)
        self.lenses.append(lens)
        for item in {item.obj.id: item for item in packet.items}.values():  # Halves count once.
            if not self.objects:
                self._take_light(item, packet, pose)
            if item.obj.id not in self.objects and (shape := self._shape_of(item)):
                self.objects[item.obj.id] = ObjectTrack(shape)
            if track := self.objects.get(item.obj.id):
                track.frames.append(number)
                track.poses.append(pose @ item.camera_from_object)
                track.placements.append(track.shape(item, packet.time_s))
            if item.obj.anchor == "ground" and not item.obj.is_on_a_surface:
                self.feet_m.append((pose @ item.camera_from_anchor)[:3, 3])

    def _take_light(self, item: DrawItem, packet: RenderPacket, pose: np.ndarray) -> None:
        environment, gain, sun = packet.lighting.illumination
        brightness = packet.lighting.brightness
        self.ambient = brightness * gain * environment.on_the_ground
        if sun:
            self.sun = pose[:3, :3] @ item.to_sun, brightness * sun.irradiance, sun.radius_rad

    def _add_points(self, state: FrameState, packet: RenderPacket, pose: np.ndarray) -> None:
        """The solve's landmarks, or with no parallax the first frame's depth."""
        estimate = state.analysis.pose_estimate
        if estimate and estimate.travels:
            places, distances, weights = estimate.sparse
            is_triangulated = weights > PRIOR_WEIGHT
            places = places[is_triangulated]
            distances_m = distances[is_triangulated] * state.depth_scale
        elif not self.poses:
            distances_m = distances_at_m(packet, DEPTH_POINTS)
            is_known = np.isfinite(distances_m) & (distances_m > 0)
            places = DEPTH_POINTS[is_known]
            distances_m = distances_m[is_known]
        else:
            return
        points_m = space.moved(state.frame.projection.rays_at(places) * distances_m[:, None], pose)
        if state.mirrored:
            points_m = points_m * (-1, 1, 1)
        every = np.vstack([self._points, np.c_[points_m, values_at(state.frame.image, places)]])
        _, first = np.unique(every[:, :3].round(3), axis=0, return_index=True)
        self._points = every[np.sort(first)][:: 1 + (len(first) > MAX_POINTS)]


def _world_from_the_states(first: FrameState) -> np.ndarray:
    """Levels the world of `FrameState.camera`, and puts its origin under the first camera."""
    camera = first.camera
    estimate = first.analysis.pose_estimate
    ground = first.analysis.ground
    up = np.array([0.0, 0, 1])
    height_m = first.settings.camera.eye_height_m * first.depth_scale
    if estimate:
        up = first.alignment.world_from_track[:3, :3] @ estimate.up
    elif ground and "world" not in first.scene.anchors:
        up = camera.rotation @ ground.up
    if estimate and estimate.ground_point is not None:
        height_m = estimate.up @ (estimate.pose[:3, 3] - estimate.ground_point) * first.depth_scale
    elif ground:
        height_m = ground.eye_height_m * first.depth_scale
    return space.inverse(space.pose(space.levelled(np.eye(3), up), camera.position - up * height_m))
