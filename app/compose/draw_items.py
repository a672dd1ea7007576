"""Puts a scene's objects in front of the camera, in the order in which they are painted."""

from dataclasses import replace

import numpy as np

from app.compose.anchors import anchors_of
from app.compose.lighting import sun_deg
from app.compose.packet import DrawItem
from app.compose.state import FrameState
from app.core import space

APART = 1e-6  # of its distance: between an object's halves and what lies at their middle


def draw_items(state: FrameState) -> tuple[DrawItem, ...]:
    """From far to near. That order alone serves what is clear or thin."""
    anchors, sun = anchors_of(state), space.rotation(*sun_deg(state))[:, 1]
    suns = {"world": sun @ state.camera.rotation, "ground": _over_the_ground(state, sun)}
    items = []
    for obj in state.scene.objects:
        anchor, asset = anchors.get(obj.anchor_key), state.assets.ready.get(obj.id)
        if not (obj.visible and anchor and anchor.opacity > 0 and obj.can_draw(asset)):
            continue
        anchor_pose, to_sun = anchor.camera_from_anchor, suns.get(obj.anchor, sun)
        on_anchor = obj.anchor_from_object(state.frame.time_s)
        on_anchor[2, 3] += obj.lift_m(asset)
        pose = anchor_pose @ on_anchor
        if state.mirrored:
            pose, anchor_pose = space.mirrored(pose), space.mirrored(anchor_pose)
            to_sun = space.MIRROR[:3, :3] @ to_sun
        distance_m = obj.distance_m(pose, asset)
        items += [
            DrawItem(obj, asset, pose, anchor_pose, to_sun, anchor.opacity, distance_m, half)
            for half in obj.halves
        ]
    items.sort(key=lambda item: -item.distance_m * (1 + APART * item.half))
    solid = [item for item in items if item.obj.is_solid]
    ranks = {item: rank for rank, item in enumerate(solid)} if len(solid) > 1 else {}
    return tuple(replace(item, solid_rank=ranks.get(item)) if ranks else item for item in items)


def _over_the_ground(state: FrameState, sun: np.ndarray) -> np.ndarray:
    """In the camera's axes, with the up that the ground gives."""
    if not (travel := state.analysis.travel):
        return sun
    level_from_world = space.rotation(-state.alignment.heading_deg)
    in_track = space.levelled(np.eye(3), travel.up) @ level_from_world @ sun
    return in_track @ state.analysis.camera.rotation
