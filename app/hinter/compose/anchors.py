"""Where the screen, the world, the head, the hands, the marker and each object's foot are."""

import cv2
import numpy as np

from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import Anchor
from hinter.core.images import size_of
from hinter.core.layers import PERSON
from hinter.scene.scene_object import AnchorKey, FollowedLayer, SceneObject

FAINT = 0.25  # Less confidence than this, spread over a frame, would pull at a centroid.
FADE_S = 0.6  # in which what stands fades, once the track is lost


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
    for key in {obj.anchor_key for obj in state.scene.objects}:
        if isinstance(key, FollowedLayer) and (anchor := followed_anchor(key, state)):
            anchors[key] = anchor
    return anchors


def followed_anchor(key: FollowedLayer, state: FrameState) -> Anchor | None:
    if (pixel := middle_px(key.layer, state)) is None:
        return None
    ray = state.frame.projection.rays(pixel[None])[0]
    return Anchor(space.pose(np.eye(3), ray / ray[1] * key.ahead_m * (1, 0, 1)))


def middle_px(layer: str, state: FrameState) -> np.ndarray | None:
    """Returns the centroid of a layer's mask in the frame, or None if it is empty."""
    if not (mask := state.analysis.layers.masks.get(layer)) or mask.confidence.max() < 0.5:
        return None
    moments = cv2.moments(cv2.threshold(mask.confidence, FAINT, 1, cv2.THRESH_TOZERO)[1])
    cell = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    return (cell + 0.5) / size_of(mask.confidence) * state.frame.size - 0.5


def anchor_of(obj: SceneObject, state: FrameState) -> Anchor | None:
    return anchors_of(state).get(obj.anchor_key)
