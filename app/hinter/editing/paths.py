"""Makes and changes an object's path, from places in the picture or points of the ground."""

from collections.abc import Sequence

import numpy as np

from hinter.compose.anchors import anchors_of
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.editing import standing
from hinter.editing.standing import Place
from hinter.editing.surfaces import is_at_floor_level
from hinter.scene.anchor_view import AnchorView
from hinter.scene.paths import MAX_POINTS, GroundPath
from hinter.scene.scene import Scene
from hinter.scene.scene_object import Placed
from hinter.scene.settings import Settings
from hinter.scene.timing import SAME_TIME_S

SCALES = {"occlusion.depth_scale", "camera.eye_height_m"}
MOST_STRETCH = 3.0  # of the distance to a point, when its path is laid out again
UNSEEN = 0.001  # of the foot's distance
LEAST_SLOPE = 0.02  # of a ray that meets the ground
ON_THE_GROUND = 0.08  # of the eye's height: what rises higher stands before the ground


def camera_from_foot(state: FrameState, foot: SurfaceAnchor) -> np.ndarray | None:
    """A foot that has only just been set is not tracked yet, so depth stands in."""
    if anchor := anchors_of(state).get(foot):
        return anchor.camera_from_anchor
    if abs(foot.time_s - state.frame.time_s) > SAME_TIME_S:
        return None
    (point_m,) = standing.points_at_m(state, [foot.place])
    level = space.levelled(np.eye(3), standing.up_of(state))
    return space.pose(level, point_m) if np.isfinite(point_m).all() else None


def ground_at_m(
    state: FrameState, place: Place, foot: SurfaceAnchor, level_m: float = 0.0
) -> np.ndarray:
    """Returns the ground that shows at a place, or that lies behind what shows, in the foot's axes.

    Above the horizon, it is the ground under what shows. Hidden ground is taken to be at `level_m`.
    """
    if (pose := camera_from_foot(state, foot)) is None:
        raise HinterError("The path's ground is not tracked in this frame")
    (seen_m,) = standing.points_at_m(state, [place])
    if not np.isfinite(seen_m).all():
        raise HinterError("A path cannot go through the sky")
    is_floor = is_at_floor_level(state, float(seen_m @ standing.up_of(state)))
    eye_m, seen_m = space.moved(np.array([(0, 0, 0), seen_m]), space.inverse(pose))
    ray = (seen_m - eye_m) / np.linalg.norm(seen_m - eye_m)
    drop_m = eye_m[2] - level_m
    # Where parallax is slight, a foot may lie under the floor that depth shows.
    if abs(seen_m[2] - level_m) < ON_THE_GROUND * abs(drop_m) or (is_floor and seen_m[2] > level_m):
        return seen_m
    if ray[2] < -LEAST_SLOPE and drop_m > 0:
        return eye_m - ray * drop_m / ray[2]
    return np.array([*seen_m[:2], level_m])


def points_of(obj: Placed) -> np.ndarray:
    """N × 3, in the foot's axes. One with no path has only the point that it stands on."""
    points_m = np.array(obj.path.points_m if obj.path else [(0, 0, 0)], float)
    return points_m + np.multiply(obj.position_m, (1, 1, 0))


def with_points(
    obj: Placed, points_m: Sequence[np.ndarray] | np.ndarray, until_s: float | None = None
) -> Placed:
    """`until_s` is the source's end. In a source that has none, a new path is a loop.

    A path that is left with one point is taken away.
    """
    if len(points_m) > MAX_POINTS:
        raise HinterError(f"A path has at most {MAX_POINTS} points")
    rounded = (np.round(points_m, 4) + 0.0).tolist()
    height_m = obj.position_m[2]
    if len(rounded) < 2:
        return obj.edited(path=None, position_m=(*rounded[0][:2], height_m))
    if obj.path:
        return obj.edited(path=obj.path.edited(points_m=rounded), position_m=(0, 0, height_m))
    return obj.edited(
        path=GroundPath(points_m=rounded, until_s=until_s, loops=until_s is None),
        position_m=(0, 0, height_m),
        rotation_deg=(0, *obj.rotation_deg[1:]),  # which now counts from its way
        keys=(),
    )


def curve_of(obj: Placed) -> np.ndarray:
    """The line that it walks along, as N × 3 points in the foot's axes."""
    if not obj.path:
        return points_of(obj)
    return obj.path.curve.points_m + np.multiply(obj.position_m, (1, 1, 0))


def as_drawn_in(obj: Placed, state: FrameState) -> Placed:
    """Notes how its path shows in that frame."""
    pose = camera_from_foot(state, obj.foot) if obj.path else None
    if not obj.path or pose is None:
        return obj
    return obj.edited(path=obj.path.edited(drawn_in=AnchorView.of(pose, state.frame)))


def at_its_pixels(obj: Placed, state: FrameState) -> Placed:
    """Moves its path's points to the ground that shows where they were drawn.

    `state` has the camera for that frame. A point near the horizon is only scaled.
    """
    true = camera_from_foot(state, obj.foot)
    if not (obj.path and (view := obj.path.drawn_in)) or true is None:
        return obj
    seen = view.camera_from_anchor
    widening = view.focal / AnchorView.of(true, state.frame).focal
    factor = np.linalg.norm(true[:3, 3]) / max(float(np.linalg.norm(seen[:3, 3])), 1e-9)
    before_m = points_of(obj)
    guessed_m = space.moved(before_m, seen) * (widening, 1, widening) * factor
    eye_m, *found_m = space.moved(np.vstack([np.zeros(3), guessed_m]), space.inverse(true))
    rays_m = found_m - eye_m
    heights_m = before_m[:, 2:] * factor
    reach = (eye_m[2] - heights_m) / np.maximum(-rays_m[:, 2:], 1e-9)
    is_sound = (reach > 1 / MOST_STRETCH) & (reach < MOST_STRETCH)
    points_m = np.where(is_sound, eye_m + rays_m * reach, before_m * factor)
    if np.abs(points_m - before_m).max() < UNSEEN * np.linalg.norm(eye_m):
        return obj
    return as_drawn_in(with_points(obj, points_m), state)


def rescaled(scene: Scene, before: Settings, after: Settings, seen: FrameState) -> Scene:
    """Keeps paths on the same ground when the user corrects the scale of the world."""
    factor = after.occlusion.depth_scale / before.occlusion.depth_scale
    if (estimate := seen.analysis.pose_estimate) and estimate.by_eye_height:
        factor *= after.camera.eye_height_m / before.camera.eye_height_m
    for obj in scene.objects if factor != 1 else ():
        if isinstance(obj, Placed) and obj.walks:
            scaled = with_points(obj, points_of(obj) * factor)
            if scaled.path and (view := scaled.path.drawn_in):
                view = view.edited(position_m=np.multiply(view.position_m, factor).tolist())
                scaled = scaled.edited(path=scaled.path.edited(drawn_in=view))
            scene = scene.replaced(obj.id, scaled)
    return scene
