"""Puts a scene's objects in front of the camera, in the order in which they are painted."""

from app.compose.anchors import anchors_of
from app.compose.lighting import sun_deg
from app.compose.packet import DrawItem
from app.compose.state import FrameState
from app.core import space

APART = 1e-6  # of its distance: between an object's halves and what lies at their middle


def draw_items(state: FrameState) -> tuple[DrawItem, ...]:
    """Each item is a depth slice of its own, so no depth buffer limits the range of distances."""
    anchors, sun = anchors_of(state), space.rotation(*sun_deg(state))[:, 1]
    items = []
    for obj in state.scene.objects:
        anchor, asset = anchors.get(obj.anchor), state.assets.ready.get(obj.id)
        if not (obj.visible and anchor and anchor.opacity > 0 and obj.can_draw(asset)):
            continue
        anchor_pose = anchor.camera_from_anchor
        pose = anchor_pose @ obj.anchor_from_object(state.frame.time_s)
        to_sun = anchor_pose[:3, :3] @ sun if obj.anchor == "world" else sun
        if state.mirrored:
            pose, anchor_pose = space.mirrored(pose), space.mirrored(anchor_pose)
            to_sun = space.MIRROR[:3, :3] @ to_sun
        distance_m = obj.distance_m(pose, asset)
        items += [
            DrawItem(obj, asset, pose, anchor_pose, to_sun, anchor.opacity, distance_m, half)
            for half in obj.halves
        ]
    return tuple(sorted(items, key=lambda item: -item.distance_m * (1 + APART * item.half)))
