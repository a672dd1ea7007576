"""Aligns a picture to the terrain, by its skyline."""

import numpy as np

from hinter.analysis.ridge import highest_edge
from hinter.compose.compose import compose
from hinter.compose.skyline import skyline_places
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.windfarm import skyline_match
from hinter.windfarm.horizon import LOWEST, Horizon
from hinter.windfarm.skyline_match import Match

SKYLINE_PIXELS = 640 * 480


def match_of(state: FrameState, horizon: Horizon, file_fov_deg: float | None) -> Match:
    """The lens is fitted, unless it is set: near the file's own, if it has one."""
    places, (width, height) = skyline_places(compose(state), SKYLINE_PIXELS), state.frame.size
    if len(places) < skyline_match.MIN_COLUMNS:
        raise HinterError("Cannot align to the terrain: the picture shows too little skyline")
    if not (horizon.far_skyline > LOWEST).any():
        raise HinterError("Cannot align to the terrain: it has no ground beyond the viewpoint")
    fovs_deg = skyline_match.UNKNOWN_FOVS_DEG
    if given_deg := state.settings.camera.fov_deg:
        fovs_deg = given_deg, given_deg
    elif file_fov_deg:
        low, high = skyline_match.NEAR_THE_FILES
        fovs_deg = low * file_fov_deg, high * file_fov_deg

    def matched(skyline: np.ndarray) -> Match:
        return skyline_match.matched((skyline - 0.5) * (2, -2 * height / width), horizon, fovs_deg)

    if (by_mask := matched(places)).sure or state.alignment.paint is not None:
        return by_mask
    # A second try is a second chance to fit by luck, so it is never called sure.
    by_edge = matched(highest_edge(state.frame.image, places))
    return by_edge._replace(lead=1.0) if by_edge.lead > by_mask.lead else by_mask


def changes_for(match: Match, state: FrameState) -> dict[str, float]:
    """The settings are those of the first frame."""
    first = space.rotation(*match[:3]) @ state.analysis.camera.rotation.T
    heading_deg, pitch_deg, roll_deg = np.round(space.angles_deg(first), 2).tolist()
    return {
        "camera.heading_deg": round(heading_deg % 360, 2),
        "camera.pitch_deg": pitch_deg,
        "camera.roll_deg": roll_deg,
        "camera.fov_deg": round(match.fov_deg, 2),
    }


def verdict(match: Match) -> str:
    aim = f"bearing {match.heading_deg:.1f}°, pitch {match.pitch_deg:z.1f}°"
    left = f"The skylines differ by {match.residual_deg:.2f}°"
    if match.sure:
        return f"The match is sure: {aim}. {left}."
    return f"The match is doubtful: {aim}. {left}, and other bearings may fit as well."
