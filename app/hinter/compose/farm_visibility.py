"""The visibility table: what a frame shows of each turbine, and which verdicts could flip.

A verdict is uncertain if it changes when one thing that Hinter had to guess or measure is put
off by its likely error.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.compose import compose
from hinter.compose.probing import probe
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.core.images import size_of
from hinter.core.layers import SKY
from hinter.scene.settings import DECLARED
from hinter.windfarm.foreground import hazy_land
from hinter.windfarm.survey import Survey
from hinter.windfarm.verdicts import TurbineView, Verdict

HEIGHTS = (np.arange(100) + 0.5) / 100  # where a turbine is probed, as shares of its tip's height
HUB, TIP = -2, -1  # the two probes after those
OUTLINE_DEG = 0.05  # how far an outline in the picture may be off
FOREGROUND_FACTOR = 3.0  # how many times farther the foreground may be than it seems
GROUND_SLOPE, MAX_GROUND_M = 0.015, 100.0  # how far ground that is taken as level may be off
MAX_TURN_DEG = 30.0
FAR_LAND_M = 1e6


class _Sight(NamedTuple):
    """A row for each turbine, and a column for each height."""

    inside: np.ndarray
    showing: np.ndarray


def survey_in(state: FrameState) -> Survey:
    if not state.survey or state.awaits_masks:
        raise HinterError("There is no wind farm in the scene: add a layout, as with --layout FILE")
    return state.survey


def visibility(state: FrameState) -> list[TurbineView]:
    """A row for each turbine in range, in the layout's order."""
    survey = survey_in(state)
    turbines, listed = survey.turbines, np.sort(survey.drawn)
    tips_m = survey.tips_m[listed]
    heights_m = np.column_stack([np.outer(tips_m, HEIGHTS), turbines.hub_height_m[listed], tips_m])
    inside, showing = _sight(state, listed, heights_m)
    under_earth = heights_m <= survey.under_earth_m[listed, None]
    by_terrain = under_earth & ~showing
    by_photo = inside & ~showing & ~under_earth
    doubts = _doubts(state, listed, heights_m[:, HUB:])
    rows = []
    for row, index in enumerate(listed.tolist()):
        framed, seen = inside[row], showing[row]
        in_view = bool(framed.any())
        reasons = [reason for reason, flips in doubts.items() if flips[row]]
        rows.append(
            TurbineView(
                number=index + 1,
                name=turbines.names[index],
                distance_m=round(float(survey.distance_m[index])),
                bearing_deg=round(float(survey.bearing_deg[index]), 2),
                in_view=in_view,
                share_visible=_share(seen) if in_view else None,
                hub_visible=bool(seen[HUB]) if framed[HUB] else None,
                tip_visible=bool(seen[TIP]) if framed[TIP] else None,
                below_horizon_m=round(float(survey.cut_m[index]), 1),
                hidden_m=round(float(survey.hidden_m[index]), 1) if survey.reached[index] else None,
                share_hidden_by_terrain=_share(by_terrain[row]),
                share_hidden_in_photo=_share(by_photo[row]) if in_view else None,
                tip_hidden_by=_hider(by_terrain[row, TIP], by_photo[row, TIP]),
                farm=survey.farms[survey.farm_of[index]].id,
                status=str(turbines.statuses[index]),
                verdict="uncertain" if reasons else _verdict(framed, seen, heights_m[row]),
                uncertain_because="; ".join(reasons),
            )
        )
    return rows


def _share(flags: np.ndarray) -> float:
    return round(float(flags[:HUB].mean()), 2)


def _hider(by_terrain: bool, by_photo: bool) -> str:
    if by_terrain:
        return "terrain"
    return "the photo" if by_photo else ""


def _verdict(framed: np.ndarray, seen: np.ndarray, heights_m: np.ndarray) -> Verdict:
    if not framed.any():
        return "out of view"
    if seen[heights_m <= heights_m[HUB]].any():
        return "visible"
    return "blades only" if seen.any() else "hidden"


def _sight(state: FrameState, listed: np.ndarray, heights_m: np.ndarray) -> _Sight:
    survey, packet = survey_in(state), compose(state)
    points_m = survey.points_m(listed[:, None], heights_m)
    inside, showing = np.zeros((2, *heights_m.shape), bool)
    for number, farm in enumerate(survey.farms):
        own = survey.farm_of[listed] == number
        shown = state.scene.find(farm.id) or farm
        seen_m = space.moved(points_m[own].reshape(-1, 3), state.camera.camera_from_world)
        probed = probe(packet, seen_m, shown.hidden_by)
        inside[own], showing[own] = (flags.reshape(-1, heights_m.shape[1]) for flags in probed)
    if state.settings.occlusion.enabled:
        showing &= heights_m > survey.cut_m[listed, None]
    return _Sight(inside, showing)


def _doubts(state: FrameState, listed: np.ndarray, tops_m: np.ndarray) -> dict[str, np.ndarray]:
    """For each reason: the turbines whose hub or tip it could show or hide."""
    survey, best = survey_in(state), _sight(state, listed, tops_m)
    doubts: dict[str, np.ndarray] = {}

    def note(reason: str, flips: np.ndarray) -> None:
        doubts[reason] = doubts.get(reason, False) | (flips & best.inside).any(axis=1)

    def compare(reason: str, other: _Sight) -> None:
        note(reason, other.inside & (other.showing != best.showing))

    for reason, other in _other_states(state):
        compare(reason, _sight(other, listed, tops_m))
    if survey.level[listed].any():
        error_m = np.minimum(GROUND_SLOPE * survey.distance_m, MAX_GROUND_M) * survey.level
        for sign in (-1, 1):
            moved_m = tops_m + sign * error_m[listed, None]
            compare("the ground's height is not known", _sight(state, listed, moved_m))
    if survey.horizon:
        # Only where the terrain's crest is itself in the open does its height decide anything.
        hidden_m = survey.hidden_m[listed, None]
        margin_m = survey.hidden_error_m[listed, None]
        is_open = _sight(state, listed, np.maximum(tops_m, hidden_m + 0.5)).showing
        is_close = (hidden_m > 0) & (np.abs(tops_m - hidden_m) < margin_m)
        note("the eye's height against a crest of the terrain", is_close & is_open)
    if survey.has_terrain:
        note("the terrain does not reach it", ~survey.reached[listed, None] & best.showing)
    return doubts


def _other_states(state: FrameState) -> Iterator[tuple[str, FrameState]]:
    """Yields the frame as it would be if one thing were off, and says what that is."""
    alignment, viewpoint = state.alignment, state.alignment.viewpoint
    assert viewpoint

    def altered(**changes: object) -> FrameState:
        return replace(state, alignment=replace(alignment, **changes))  # type: ignore[arg-type]

    reason = "it lies at an outline in the photo"
    if alignment.pitch_error_deg > 2 * OUTLINE_DEG:
        reason = f"the pitch may be {alignment.pitch_error_deg:.1f}° off"
    for share in (-1, -1 / 3, 1 / 3, 1):  # The whole error may carry a turbine out of the frame.
        off_deg = share * max(alignment.pitch_error_deg, OUTLINE_DEG)
        yield reason, altered(pitch_deg=alignment.pitch_deg + off_deg)
    if error_deg := viewpoint.heading_error_deg:
        reason = f"the heading may be {error_deg:.1f}° off"
        if viewpoint.heading_deg is None:
            reason = "the heading is not known"
        for off_deg in np.linspace(-1, 1, 6) * min(error_deg, MAX_TURN_DEG):
            yield reason, altered(heading_deg=alignment.heading_deg + off_deg)

    if found := alignment.foreground:
        possible_m = cv2.resize(
            found.possible_m, size_of(found.distances_m), interpolation=cv2.INTER_NEAREST
        )
        more = replace(
            found, distances_m=np.where(found.distances_m, found.distances_m, possible_m)
        )
        yield "the land before it may be foreground", altered(foreground=more)
        if found.is_doubtful.any():
            # It grows by a cell, since the map of distances has the finer outline.
            doubtful = cv2.dilate(found.is_doubtful.view(np.uint8), np.ones((3, 3), np.uint8))
            is_sure = cv2.resize(doubtful, size_of(found.distances_m)) == 0
            less = replace(found, distances_m=found.distances_m * is_sure)
            yield "the foreground before it may be far land", altered(foreground=less)
        farther = replace(found, distances_m=found.distances_m * FOREGROUND_FACTOR)
        yield "the foreground may lie behind it", altered(foreground=farther)
    if horizon := survey_in(state).horizon:
        reason = "the terrain's cells beside the eye"
        yield reason, altered(horizon=horizon.with_near_ground_lowered)
    elif (painted_m := _with_hazy_land_far(state)) is not None:
        yield "with no terrain, the land's distance is not known", altered(painted_m=painted_m)


def _with_hazy_land_far(state: FrameState) -> np.ndarray | None:
    """Distances of land, unless the user has given them."""
    wanted, sky = state.settings.occlusion, state.analysis.layers.masks.get(SKY)
    is_default = wanted.skyline_distance_m == DECLARED["occlusion.skyline_distance_m"].default
    if not sky or wanted.skyline_by_bearing or not is_default:
        return None
    far_m = hazy_land(state.frame.image, sky.confidence) * np.float32(FAR_LAND_M)
    if (painted_m := state.alignment.painted_m) is None:
        return far_m
    return np.where(painted_m, painted_m, cv2.resize(far_m, size_of(painted_m)))
