"""Where the screen, the world, the head, the hands and the marker are."""

import numpy as np

from app.compose.state import FrameState
from app.core import space
from app.core.camera import Anchor


def anchors_of(state: FrameState) -> dict[str, Anchor]:
    """Those that are known, for the unmirrored camera."""
    if state.awaits_masks:
        return {}
    anchors = {"screen": Anchor(np.eye(4)), "world": Anchor(state.camera.camera_from_world)}
    for name, part in state.analysis.people.parts.items():
        place_m = part.offset * state.layer_distance_m("person")
        # Facing the camera keeps orbits the same shape wherever they are in the frame.
        facing = space.rotation(*np.degrees(np.arctan2(place_m[::2], place_m[1])))
        anchors[name] = Anchor(space.pose(facing, place_m), part.opacity)
    if marker := state.analysis.marker:
        anchors["marker"] = marker
    return anchors
