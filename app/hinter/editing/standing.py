"""Stands objects on what the picture shows: where, how large, and clear of each other."""

import math
from collections.abc import Iterable

import numpy as np

from hinter.compose.anchors import anchor_of
from hinter.compose.compose import compose
from hinter.compose.probing import distances_at_m
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.scene.scene import Scene
from hinter.scene.scene_object import Placed
from hinter.scene.settings import AUTO
from hinter.scene.shot import ANY_SOURCE

Place = tuple[float, float]
SIZE = 0.24  # of the picture's shorter side, at the foot's distance
LARGEST = 0.6  # of the eye's height, unless it would then be a speck
SMALLEST = 0.4  # of the usual size: for one far away, or one that has little room
# Where a new object may stand by itself, the likeliest first.
PLACES = [(x, y) for y in (0.72, 0.82, 0.62, 0.9) for x in (0.5, 0.36, 0.64, 0.22, 0.78)]
NEAR_PLACES = sorted(PLACES, key=lambda place: abs(place[1] - 0.85))  # for one that is tall
MIN_SLOPE = 0.05  # of a ray that meets the ground
ON_THE_GROUND = 0.15  # of the eye's height


def points_at_m(state: FrameState, places: Iterable[Place]) -> np.ndarray:
    """Of the surfaces there, in the camera's axes. NaN for the sky, and where depth is unknown."""
    where = np.reshape(list(places), (-1, 2))
    distances_m = distances_at_m(compose(state), where)
    known = np.isfinite(distances_m) & (distances_m > 0)
    return state.frame.projection.rays_at(where) * np.where(known, distances_m, np.nan)[:, None]


def can_stand_at(state: FrameState, place: Place) -> bool:
    return bool(np.isfinite(points_at_m(state, [place])).all())


def foot_at(state: FrameState, place: Place) -> SurfaceAnchor:
    return SurfaceAnchor(
        time_s=round(state.frame.time_s, 5), place=(round(place[0], 5), round(place[1], 5))
    )


def up_of(state: FrameState) -> np.ndarray:
    """In the camera's axes."""
    travel = state.analysis.pose_estimate
    return travel.up @ state.analysis.camera.rotation if travel else np.array([0.0, 0, 1])


def believable_size_m(state: FrameState, place: Place, others: Scene) -> float:
    (point_m,) = points_at_m(state, [place])
    usual_m = _usual_size_m(state, point_m)
    return max(min(usual_m, 2 * _room_m(state, point_m, others)), SMALLEST * usual_m)


def free_place(state: FrameState, others: Scene, places: list[Place] = PLACES) -> Place | None:
    """On the ground, with room for one more. None if no ground is in view."""
    if not (ground := state.analysis.ground):
        return None
    eye_height_m = ground.eye_height_m * state.depth_scale
    points_m = points_at_m(state, places)
    is_ground = np.abs(points_m @ ground.up + eye_height_m) < ON_THE_GROUND * eye_height_m
    room = {
        places[i]: min(_room_m(state, points_m[i], others) / _usual_size_m(state, points_m[i]), 0.7)
        for i in np.flatnonzero(is_ground)
    }
    return max(room, key=room.__getitem__, default=None)


def moved_to(
    obj: Placed, state: FrameState, place: Place, anchor: np.ndarray | None = None
) -> Placed:
    """It gets a foot there, and faces as it did in the world, though a foot turns with the camera.

    One that has keys keeps its foot, and gets the move as a key. A path moves along whole.
    `anchor` is its camera-from-anchor, if the state may no longer know its foot.
    """
    if anchor is None and (known := anchor_of(obj, state)):
        anchor = known.camera_from_anchor
    turned_deg = 0.0
    if anchor is not None:
        if obj.keys:
            x, y, _ = _on_its_plane_m(state, place, anchor).round(4).tolist()
            time_s = state.frame.time_s
            return obj.posed(time_s, position_m=(x, y, obj.at(time_s).position_m[2]))
        if walk := obj.walk(state.frame.time_s):
            x, y, _ = (_on_its_plane_m(state, place, anchor) - walk.position_m).round(4).tolist()
            return obj.edited(position_m=(x, y, obj.position_m[2]))
        new_from_old = space.levelled(np.eye(3), up_of(state)).T @ anchor[:3, :3]
        turned_deg = space.angles_deg(new_from_old)[0]
    heading_deg, *tilt_deg = obj.rotation_deg
    return obj.edited(
        foot=foot_at(state, place),
        foot_source=source_of(state),
        position_m=(0, 0, obj.position_m[2]),
        rotation_deg=(round(math.remainder(heading_deg + turned_deg, 360), 2), *tilt_deg),
    )


def source_of(state: FrameState) -> str:
    name = state.settings.source.name
    return ANY_SOURCE if name == AUTO else name


def _on_its_plane_m(state: FrameState, place: Place, camera_from_anchor: np.ndarray) -> np.ndarray:
    """Returns the point of the anchor's level plane that shows there, in the anchor's axes.

    Near the horizon that is too far to be meant, so the surface that shows there is taken.
    """
    up = camera_from_anchor[:3, 2]
    origin_m = camera_from_anchor[:3, 3]
    (ray,) = state.frame.projection.rays_at(np.array([place]))
    if ray @ up < -MIN_SLOPE and origin_m @ up < 0:
        point_m = ray * (origin_m @ up) / (ray @ up)
    else:
        (point_m,) = points_at_m(state, [place])
    return (point_m - origin_m) @ camera_from_anchor[:3, :3]


def _usual_size_m(state: FrameState, point_m: np.ndarray) -> float:
    lens = state.frame.projection
    in_view_m = SIZE * min(lens.size) / lens.focal_px * float(point_m[1])
    eye_height_m = state.settings.camera.eye_height_m * state.depth_scale
    return max(min(in_view_m, LARGEST * eye_height_m), SMALLEST * in_view_m)


def _room_m(state: FrameState, point_m: np.ndarray, others: Scene) -> float:
    """To the nearest other standing object."""
    room_m = math.inf
    for other in others.standing:
        if anchor := anchor_of(other, state):
            there_m = anchor.camera_from_anchor[:3, 3]
        else:  # it has only just come
            (there_m,) = points_at_m(state, [other.foot.place])
        asset = state.assets.ready.get(other.id)
        reach_m = np.max(other.footprint_m(asset)) if other.can_draw(asset) else None
        if reach_m is None:
            reach_m = _usual_size_m(state, there_m) / 2 / other.scale
        room_m = float(np.fmin(room_m, np.linalg.norm(point_m - there_m) - reach_m * other.scale))
    return room_m
