"""Where the screen, the world, the head, the hands, the marker and each object's foot are."""

import numpy as np

from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import Anchor
from hinter.core.layers import PERSON
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.scene.scene_object import SceneObject

FADE_S = 0.6  # in which what stands fades, once the track is lost
AnchorKey = str | SurfaceAnchor


def anchors_of(state: FrameState) -> dict[AnchorKey, Anchor]:
    """Those that are known, for the unmirrored camera."""
    if state.awaits_masks:
        return {}
    anchors: dict[AnchorKey, Anchor] = {
        "screen": Anchor(np.eye(4)),
        "world": Anchor(state.camera.camera_from_world),
    }
    for name, part in state.analysis.people.parts.items():
        place_m = part.offset * state.layer_distance_m(PERSON)
        # Facing the camera keeps orbits the same shape wherever they are in the frame.
        facing = space.rotation(*np.degrees(np.arctan2(place_m[::2], place_m[1])))
        anchors[name] = Anchor(space.pose(facing, place_m), part.opacity)
    if marker := state.analysis.marker:
        anchors["marker"] = marker
    if travel := state.analysis.pose_estimate:
        opacity = float(np.clip(2 - 2 * travel.lost_s / FADE_S, 0, 1))
        for foot, (track_from_anchor, shot) in travel.anchor_poses.items():
            pose = state.analysis.camera.camera_from_world @ track_from_anchor
            pose[:3, 3] *= state.depth_scale
            if shot == travel.shot:
                anchors[foot] = Anchor(pose, opacity)
    return anchors


def anchor_of(obj: SceneObject, state: FrameState) -> Anchor | None:
    return anchors_of(state).get(obj.anchor_key)
