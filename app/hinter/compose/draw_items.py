"""Puts a scene's objects in front of the camera, in the order in which they are painted."""

from dataclasses import replace

import numpy as np

from hinter.compose.anchors import anchors_of
from hinter.compose.filming import shutter_moves
from hinter.compose.layout import laid_out
from hinter.compose.lighting import camera_from_level, local_light, to_sun_of
from hinter.compose.packet import DrawItem, Lighting
from hinter.compose.state import FrameState
from hinter.compose.transitions import in_transition
from hinter.core import space
from hinter.core.camera import Anchor, Projection, Window
from hinter.scene.scene_object import SceneObject

APART = 1e-6  # of its distance: between an object's halves and what lies at their middle


def draw_items(
    state: FrameState, window: Window, lighting: Lighting, shutter_s: float
) -> tuple[DrawItem, ...]:
    """From far to near. That order alone serves what is clear or thin."""
    anchors = anchors_of(state)
    level = camera_from_level(state)
    suns = {name: to_sun_of(name, state, lighting, level) for name in state.scene.anchors}
    whole, time_s = state.frame.projection, state.frame.time_s
    lenses = whole, whole.cropped(window)
    source, shown = (lens.mirrored() if state.mirrored else lens for lens in lenses)
    items = []
    for obj in state.scene.objects:
        anchor, asset = anchors.get(obj.anchor_key), state.assets.ready.get(obj.id)
        presence = obj.presence(time_s, state.cues)
        if not (
            obj.visible and presence.share and anchor and anchor.opacity > 0 and obj.can_draw(asset)
        ):
            continue
        item = _item(obj.at(time_s), anchor, suns[obj.anchor], state, source)
        if obj.is_on_a_surface and _is_seen_from_behind(item):
            continue
        if item.is_filmed:
            moves = shutter_moves(obj, anchor.camera_from_anchor, state, shutter_s)
            item = replace(item, light=local_light(item, state, lighting, level), shutter=moves)
        if obj.anchor == "screen" and shown.size != source.size:
            item = laid_out(item, source, shown)
        if presence.share < 1:
            item = in_transition(item, presence, np.divide(shown.size, shown.focal_px))
        items += [replace(item, half=half) if half else item for half in obj.halves]
    items.sort(key=lambda item: -item.distance_m * (1 + APART * item.half))
    solid = [item for item in items if item.obj.is_solid]
    ranks = {item: rank for rank, item in enumerate(solid)} if len(solid) > 1 else {}
    return tuple(replace(item, solid_rank=ranks.get(item)) if ranks else item for item in items)


def _item(
    obj: SceneObject, anchor: Anchor, to_sun: np.ndarray, state: FrameState, lens: Projection
) -> DrawItem:
    asset, anchor_pose = state.assets.ready.get(obj.id), anchor.camera_from_anchor
    on_anchor = obj.anchor_from_object(state.frame.time_s)
    on_anchor[2, 3] += obj.lift_m(asset)
    pose = anchor_pose @ on_anchor
    if walk := obj.walk(state.frame.time_s):  # Its ground, and so its shadow, go along with it.
        anchor_pose = anchor_pose @ space.pose(np.eye(3), walk.position_m)
    if state.mirrored:
        pose, anchor_pose = space.mirrored(pose), space.mirrored(anchor_pose)
        to_sun = space.MIRROR[:3, :3] @ to_sun
    distance_m = obj.distance_m(pose, asset)
    item = DrawItem(obj, asset, pose, anchor_pose, to_sun, anchor.opacity, distance_m)
    scale = obj.fitting_scale(asset, abs(pose[1, 3]) * lens.size[0] / lens.focal_px)
    return item if scale == 1 else item.adjusted(scale)


def _is_seen_from_behind(item: DrawItem) -> bool:
    return bool(item.camera_from_object[:3, 1] @ item.camera_from_object[:3, 3] <= 0)
