"""How the camera would have filmed an object: its shutter, softness, grain and levels."""

import numpy as np

from hinter.analysis.light.optics import Optics
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.scene.scene_object import SceneObject

FIXED_IN_THE_WORLD = ("world", "ground", "marker")
STILL = 1e-5


def optics_of(state: FrameState) -> Optics:
    """What the settings give, and for the rest what the footage shows."""
    found, wanted = state.analysis.light.optics, state.settings.effects
    levels = found if state.settings.light.match else Optics()
    grain = found.grain if wanted.grain_levels is None else wanted.grain_levels / 255
    return Optics(
        softness_px=found.softness_px if wanted.softness_px is None else wanted.softness_px,
        shutter_s=found.shutter_s if wanted.shutter_ms is None else wanted.shutter_ms / 1000,
        grain=grain if state.settings.light.grain else 0.0,
        black=levels.black,
        white=levels.white,
    )


def shutter_moves(
    obj: SceneObject, camera_from_anchor: np.ndarray, state: FrameState, shutter_s: float
) -> tuple[np.ndarray, np.ndarray] | None:
    """In the camera's axes: from where it is to where it is as the shutter opens, and as it closes.

    None if it does not move. Over so short a time, motion is as good as linear.
    """
    time_s = state.frame.time_s
    now, later = (obj.at(t).anchor_from_object(t) for t in (time_s, time_s + shutter_s / 2))
    change = np.zeros((4, 4))
    if not np.array_equal(now, later):
        own = later @ np.linalg.inv(now) - np.eye(4)
        change += camera_from_anchor @ own @ space.inverse(camera_from_anchor)
    if (step := state.analysis.light.step) and obj.anchor in FIXED_IN_THE_WORLD:
        of_camera = step.now_from_before - np.eye(4)
        of_camera[:3, 3] *= state.depth_scale
        change += of_camera * shutter_s / 2 / step.duration_s
    if np.abs(change).max() < STILL:
        return None
    change = space.mirrored(change) if state.mirrored else change
    return np.eye(4) - change, np.eye(4) + change
