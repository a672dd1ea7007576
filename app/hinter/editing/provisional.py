"""Keeps what the user saw of an object that was placed before the file's camera was known.

The edit notes how the camera then seemed to stand to the object's anchor. Once the true camera of
that frame is there, the object is moved and resized so that it shows just the same.
"""

import math
from typing import Any

import numpy as np

from hinter.compose.anchors import anchor_of
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.editing import paths
from hinter.editing.placement import rotation_once_in_the_world
from hinter.editing.standing import points_at_m
from hinter.scene.anchor_view import AnchorView
from hinter.scene.scene import Scene
from hinter.scene.scene_object import Placed
from hinter.scene.timing import SAME_TIME_S

# Below both, nobody would see the change, and numbers that the user typed are kept.
UNSEEN_DEG = 0.05
UNSEEN_SHARE = 0.005


def noted(scene: Scene, before: Scene, state: FrameState) -> Scene:
    """Returns an edited scene, with a note on each object that was posed in a provisional frame."""
    earlier = {obj.id: obj for obj in before.objects}
    names = {obj.id for obj in scene.objects}
    renamed = next((old for old in before.objects if old.id not in names), None)
    time_s = state.frame.time_s
    for obj in scene.objects:
        old = earlier.get(obj.id, renamed)
        if obj is old or not isinstance(obj, Placed):
            continue
        if isinstance(old, Placed) and _pose_at(old, time_s) == _pose_at(obj, time_s):
            continue
        if old is None and obj.path:  # The command line has laid it out in the solve.
            continue
        views = [view for view in obj.provisional if obj.keys and not _is_at(view, time_s)]
        if obj.anchor in state.provisional and (view := _view_of(obj, state)):
            views.append(view)
        scene = scene.replaced(obj.id, paths.as_drawn_in(obj, state).edited(provisional=views))
    return scene


def settled(obj: Placed, view: AnchorView, state: FrameState) -> Placed:
    """`state` has the true camera for the view's time."""
    obj = obj.edited(provisional=[other for other in obj.provisional if other != view])
    if not (anchor := anchor_of(obj, state)):
        return obj
    seen = view.camera_from_anchor
    true = anchor.camera_from_anchor
    factor = view.focal / _focal(state)
    if obj.anchor == "ground":  # its foot is a pixel, so only its size can be wrong
        factor *= true[1, 3] / seen[1, 3]
        true_from_seen = np.diag([factor, factor, factor, 1])
    else:
        true_from_seen = space.inverse(true) @ np.diag([factor, 1, factor, 1]) @ seen
    if factor <= 0:
        return obj

    def pose_of(posed: Any) -> dict[str, Any]:
        position_m = space.moved(np.array([posed.position_m]), true_from_seen)[0]
        shift_m = np.linalg.norm(position_m - posed.position_m)
        distance_m = np.linalg.norm(space.moved(position_m[None], true))
        if abs(factor - 1) < UNSEEN_SHARE and shift_m < math.radians(UNSEEN_DEG) * distance_m:
            return {}
        heading_deg, *tilt_deg = posed.rotation_deg
        heading_deg += space.angles_deg(true_from_seen[:3, :3])[0]  # it stays upright
        return {
            "position_m": position_m.round(5).tolist(),
            "rotation_deg": (round(math.remainder(heading_deg, 360), 2), *tilt_deg),
            "scale": float(f"{posed.scale * factor:.5g}"),
        }

    if not obj.keys:
        return obj.edited(**pose_of(obj))
    keys = [key.edited(**pose_of(key)) if _is_at(view, key.time_s) else key for key in obj.keys]
    return obj.edited(keys=keys)


def _is_at(view: AnchorView, time_s: float) -> bool:
    return abs(view.time_s - time_s) <= SAME_TIME_S


def _pose_at(obj: Placed, time_s: float) -> object:
    """Returns what an edit at that time can change of where the object is."""
    if obj.keys:
        return [key for key in obj.keys if abs(key.time_s - time_s) <= SAME_TIME_S]
    return obj.anchor_key, obj.position_m, obj.scale, obj.path and obj.path.points_m


def _view_of(obj: Placed, state: FrameState) -> AnchorView | None:
    if obj.anchor == "world":
        camera = state.camera
        is_first = "world" not in state.scene.anchors
        rotation = rotation_once_in_the_world(state) if is_first else camera.rotation
        pose = space.inverse(space.pose(rotation, camera.position))
    elif anchor := anchor_of(obj, state):
        pose = anchor.camera_from_anchor
    elif abs(obj.foot.time_s - state.frame.time_s) <= SAME_TIME_S:
        pose = space.pose(
            np.eye(3), points_at_m(state, [obj.foot.place])[0]
        )  # it has only just come
    else:
        return None
    if obj.anchor == "ground" and not pose[1, 3] > 0:
        return None
    return AnchorView.of(pose, state.frame)


def _focal(state: FrameState) -> float:
    lens = state.frame.projection
    return lens.focal_px / lens.size[0]
