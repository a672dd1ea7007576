"""What a frame shows of a real farm: the visibility table, the wireline and the caption."""

from typing import Any

import numpy as np

from hinter.compose.compose import compose
from hinter.compose.farm_notices import farm_doubts
from hinter.compose.probing import confidence_at, probe
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.core.layers import SKY
from hinter.output import wireline
from hinter.output.stills import sheet
from hinter.windfarm import caption, earth
from hinter.windfarm.survey import Survey

HEIGHTS = (np.arange(100) + 0.5) / 100  # where a turbine is probed, as shares of its tip's height
SKYLINE_SAMPLES = (960, 540)


def _parts(state: FrameState) -> tuple[Survey, np.ndarray]:
    if not (state.survey and not state.awaits_masks):
        raise HinterError("There is no wind farm in the scene: add a layout, as with --layout FILE")
    return state.survey, state.camera.camera_from_world


def visibility(state: FrameState) -> list[dict[str, Any]]:
    """A row for each turbine in range, in the layout's order. Out of view, it has no share."""
    survey, camera_from_world = _parts(state)
    turbines, listed = survey.turbines, np.sort(survey.drawn)
    hub_m, radius_m = turbines.hub_height_m[listed], turbines.rotor_diameter_m[listed] / 2
    heights_m = np.column_stack([np.outer(hub_m + radius_m, HEIGHTS), hub_m, hub_m + radius_m])
    points_m = survey.bases_m[listed, None] + heights_m[..., None] * (0, 0, 1)
    packet = compose(state)
    inside, showing = np.zeros((2, *heights_m.shape), bool)
    for number, farm in enumerate(survey.farms):
        own, shown = survey.farm_of[listed] == number, state.scene.find(farm.id) or farm
        seen_m = space.moved(points_m[own].reshape(-1, 3), camera_from_world)
        probed = probe(packet, seen_m, shown.hidden_by)
        inside[own], showing[own] = (flags.reshape(-1, heights_m.shape[1]) for flags in probed)
    under_earth = heights_m <= np.maximum(survey.cut_m, survey.hidden_m)[listed, None]
    if state.settings.occlusion.enabled:
        showing &= heights_m > survey.cut_m[listed, None]
    by_terrain, by_photo = under_earth & ~showing, inside & ~showing & ~under_earth
    return [
        {
            "number": int(index) + 1,
            "name": turbines.names[index],
            "distance_m": round(float(survey.distance_m[index])),
            "bearing_deg": round(float(survey.bearing_deg[index]), 2),
            "in_view": bool(framed.any()),
            "share_visible": round(float(seen[:-2].mean()), 2) if framed.any() else None,
            "hub_visible": bool(seen[-2]) if framed[-2] else None,
            "tip_visible": bool(seen[-1]) if framed[-1] else None,
            "below_horizon_m": round(float(survey.cut_m[index]), 1),
            "hidden_m": round(float(survey.hidden_m[index]), 1) if survey.reached[index] else None,
            "share_hidden_by_terrain": round(float(buried[:-2].mean()), 2),
            "share_hidden_in_photo": round(float(covered[:-2].mean()), 2) if framed.any() else None,
            "tip_hidden_by": "terrain" if buried[-1] else "the photo" if covered[-1] else "",
            "farm": survey.farms[survey.farm_of[index]].id,
            "status": survey.farms[survey.farm_of[index]].status,
        }
        for index, framed, seen, buried, covered in zip(
            listed, inside, showing, by_terrain, by_photo, strict=True
        )
    ]


def facts(state: FrameState) -> dict[str, str]:
    survey, camera_from_world = _parts(state)
    assert state.alignment.viewpoint
    heading_deg, pitch_deg, _ = space.angles_deg(camera_from_world[:3, :3].T)
    return caption.facts(
        survey,
        state.alignment.viewpoint,
        state.settings,
        heading_deg,
        pitch_deg,
        state.alignment.pitch_origin,
    )


def assumed(state: FrameState) -> str:
    assert state.alignment.viewpoint
    listed = caption.assumptions(_parts(state)[0], state.alignment.viewpoint, state.settings)
    return f"Assumed: {'; '.join(listed)}."


def captioned(picture: np.ndarray, state: FrameState) -> np.ndarray:
    told = [f"{name}: {value}" for name, value in facts(state).items()]
    return sheet.with_caption(picture, told, remarks(state))


def remarks(state: FrameState) -> str:
    doubts = farm_doubts(_parts(state)[0], compose(state))
    more = [assumed(state), *(f"{doubt}." for doubt in doubts)]
    if state.alignment.paint is not None:
        more.append("The foreground was corrected by hand.")
    return " ".join([*more, caption.CLAIM])


def wireline_of(state: FrameState) -> np.ndarray:
    return wireline.drawn(wireline_parts(state))


def wireline_parts(state: FrameState) -> wireline.Parts:
    """With terrain it shows the bare earth, and else the photo's land."""
    survey, camera_from_world = _parts(state)
    size, turbines = state.frame.size, survey.turbines

    def pixels(points_m: np.ndarray) -> np.ndarray:
        places = state.camera.projection.places(space.moved(points_m, camera_from_world))
        return (places * (-1, 1) + (1, 0) if state.mirrored else places) * size - 0.5

    figures = []
    for index in survey.drawn:
        east, north = survey.bases_m[index, :2] / max(survey.distance_m[index], 1e-6)
        base_m, turns = survey.bases_m[index], np.radians([0, 120, 240])
        hub_m = base_m + np.array([0, 0, turbines.hub_height_m[index]])
        blades = np.outer(np.sin(turns), (north, -east, 0)) + np.outer(np.cos(turns), (0, 0, 1))
        tips_m = hub_m + blades * turbines.rotor_diameter_m[index] / 2
        lowest_m = base_m + np.array([0, 0, max(survey.hidden_m[index], survey.cut_m[index])])
        points, status = (
            pixels(np.vstack([base_m, hub_m, tips_m, lowest_m])),
            survey.farms[survey.farm_of[index]].status,
        )
        figures.append(
            wireline.Figure(
                int(index) + 1, status, points[:5], points[5, 1] if survey.horizon else np.inf
            )
        )
    far_m, eye_m = earth.horizon_m(survey.eye_above_sea_m), survey.eye_above_sea_m
    heading_deg = space.angles_deg(camera_from_world[:3, :3].T)[0]
    around_deg = heading_deg + np.linspace(-179, 179, 359)
    horizon = pixels(earth.seen_at_m(far_m, around_deg, np.full(len(around_deg), -eye_m)))
    columns, rows = ((np.arange(n) + 0.5) / n for n in SKYLINE_SAMPLES)
    grid = np.dstack(np.meshgrid(columns[:: -1 if state.mirrored else 1], rows))
    places, packet, is_sky = grid.reshape(-1, 2), compose(state), None
    if survey.horizon:
        east, north, up = state.camera.rotation @ state.camera.projection.rays_at(places).T
        is_sky = up > np.hypot(east, north) * survey.horizon.skyline(
            np.degrees(np.arctan2(east, north))
        )
    elif SKY in packet.occlusion.layers:
        is_sky = confidence_at(packet, SKY, places)
    ridges = [pixels(points_m) for points_m in survey.horizon.ridges_m] if survey.horizon else []
    sky = None if is_sky is None else is_sky.reshape(grid.shape[:2]).astype(np.float32)
    return wireline.Parts(size, sky, horizon, ridges, figures)
