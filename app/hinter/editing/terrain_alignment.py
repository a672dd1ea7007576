"""Aligns a picture to the terrain, by its skyline."""

from typing import NamedTuple

import numpy as np

from hinter.analysis.ridge import highest_edge
from hinter.compose.compose import compose
from hinter.compose.skyline import skyline_places
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.camera import Camera, Projection
from hinter.core.errors import HinterError
from hinter.core.frame import Intrinsics
from hinter.core.layers import SKY
from hinter.editing.editor import Edit, Editor
from hinter.scene.shot import Fit
from hinter.sources.tags import Tags
from hinter.windfarm import skyline_match
from hinter.windfarm.foreground import find_foreground
from hinter.windfarm.horizon import LOWEST, Horizon
from hinter.windfarm.lookout import lookout_of
from hinter.windfarm.skyline_match import Match

SKYLINE_PIXELS = 640 * 480
LEAST_RISE_M, MOST_RISE_M = 1.0, 30.0


class TerrainFit(NamedTuple):
    match: Match
    changes: dict[str, float]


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


def fit_to_terrain(state: FrameState, tags: Tags) -> TerrainFit:
    """Fits the camera's direction and lens, and unless it is given, the height of its ground.

    The eye goes up until the ground beside it no longer covers what the photo shows beyond.
    """
    lookout = lookout_of(state.settings, tags)
    if not lookout.horizon:
        raise HinterError(f"Cannot align to the terrain: {lookout.problems[0]}")
    match = match_of(state, lookout.horizon, tags.fov_deg)
    rise_m = _rise_m(state, lookout.horizon, match)
    if not match.sure or state.settings.camera.ground_m is not None or rise_m < LEAST_RISE_M:
        return TerrainFit(match, _changes_for(match, state))
    higher = {"camera.ground_m": round(lookout.ground_m + min(rise_m, MOST_RISE_M), 1)}
    horizon = lookout_of(state.settings.changed(higher), tags).horizon
    assert horizon
    match = match_of(state, horizon, tags.fov_deg)
    return TerrainFit(match, _changes_for(match, state) | higher)


def _rise_m(state: FrameState, horizon: Horizon, match: Match) -> float:
    frame = state.frame
    lens = Projection(Intrinsics(match.fov_deg).pixel_from_ray(frame.size), frame.size)
    camera = Camera(lens, space.pose(space.rotation(*match[:3])))
    sky = state.analysis.layers.masks[SKY].confidence
    limits = find_foreground(frame.image, sky, None, camera, horizon, SKYLINE_PIXELS).near_limits
    # Below the level, water and shore are too easily taken for far land.
    rises_m = horizon.rise_to_see_over_m(np.maximum(limits, 0))[np.isfinite(limits)]
    return float(np.percentile(rises_m, 80)) if len(rises_m) else 0.0


def _changes_for(match: Match, state: FrameState) -> dict[str, float]:
    """The settings are those of the first frame."""
    first = space.rotation(*match[:3]) @ state.analysis.camera.rotation.T
    heading_deg, pitch_deg, roll_deg = np.round(space.angles_deg(first), 2).tolist()
    return {
        "camera.heading_deg": round(heading_deg % 360, 2),
        "camera.pitch_deg": pitch_deg,
        "camera.roll_deg": roll_deg,
        "camera.fov_deg": round(match.fov_deg, 2),
    }


def turned_to(editor: Editor, fitted: TerrainFit) -> Edit:
    """Takes the fitted values, and keeps that they were fitted."""
    match, changes = fitted
    fit = Fit(
        to="terrain", settings=changes, residual_deg=round(match.residual_deg, 2), sure=match.sure
    )
    return Edit(editor.scene.with_shot(editor.shot.edited(fit=fit)), changes, object())


def verdict(fitted: TerrainFit) -> str:
    match = fitted.match
    aim = f"bearing {match.heading_deg:.1f}°, pitch {match.pitch_deg:z.1f}°"
    if (ground_m := fitted.changes.get("camera.ground_m")) is not None:
        aim += f", ground at {ground_m:.0f} m"
    left = f"The skylines differ by {match.residual_deg:.2f}°"
    if match.sure:
        return f"The match is sure: {aim}. {left}."
    return f"The match is doubtful: {aim}. {left}, and other bearings may fit as well."
