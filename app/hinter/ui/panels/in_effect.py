"""What the settings that are on Auto come to."""

from typing import Any

from hinter.compose.filming import optics_of
from hinter.compose.lighting import sun_deg
from hinter.compose.state import FrameState
from hinter.core.layers import PERSON


def values_in_effect(state: FrameState | None) -> dict[str, Any]:
    if not state:
        return {}
    azimuth_deg, elevation_deg = sun_deg(state)
    optics = optics_of(state)
    values: dict[str, Any] = {
        "camera.fov_deg": state.frame.intrinsics.fov_deg,
        "camera.heading_deg": state.alignment.heading_deg,
        "camera.pitch_deg": state.alignment.pitch_deg,
        "occlusion.person_distance_m": round(state.layer_distance_m(PERSON), 1),
        "light.sun_azimuth_deg": azimuth_deg,
        "light.sun_elevation_deg": elevation_deg,
        "effects.shutter_ms": round(optics.shutter_s * 1000, 1),
        "effects.softness_px": round(optics.softness_px, 1),
        "effects.grain_levels": round(optics.grain * 255, 1),
    }
    viewpoint = state.alignment.viewpoint
    if viewpoint and viewpoint.place:
        values["camera.viewpoint"] = "{:.6f}, {:.6f}".format(*viewpoint.place)
    if viewpoint and viewpoint.taken:
        values["light.time"] = viewpoint.taken.isoformat(" ", "minutes")
    return values
