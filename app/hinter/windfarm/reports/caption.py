"""What a montage must say of itself: the camera, the farms, and all that was assumed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from hinter.core.frame import Frame
from hinter.scene.grid_reference import grid_reference_of
from hinter.scene.settings import Settings
from hinter.sources.tags import FILM_DIAGONAL_MM
from hinter.windfarm import systems
from hinter.windfarm.survey import Survey
from hinter.windfarm.turbines import Turbines
from hinter.windfarm.verdicts import TurbineView
from hinter.windfarm.viewpoint import ASSUMED, Viewpoint

CLAIM = "An illustration made with Hinter. It claims compliance with no planning standard."
MAX_RUNS = 12  # of numbers in one list


def of_the_place(survey: Survey, viewpoint: Viewpoint) -> dict[str, str]:
    lat, lon = survey.place
    eye = f"{survey.eye_height_m:g} m"
    if not math.isnan(survey.own_ground_m):
        eye += (
            f", on ground at {survey.own_ground_m:.0f} m ({viewpoint.origins['camera.ground_m']})"
        )
    return {
        "Position": f"{lat:.6f}, {lon:.6f} ({viewpoint.origins['camera.viewpoint']})",
        "Grid reference": _grid_reference(survey),
        "Eye height": eye,
    }


def of_the_photo(
    viewpoint: Viewpoint, heading_deg: float, pitch: str, frame: Frame, settings: Settings
) -> dict[str, str]:
    origins = viewpoint.origins
    film_mm = frame.projection.focal_px * FILM_DIAGONAL_MM / math.hypot(*frame.size)
    taken = "not known"
    if viewpoint.taken:
        taken = f"{viewpoint.taken.isoformat(' ', 'minutes')} ({origins['light.time']})"
    haze = f"{settings.light.visibility_km:g} km"
    return {
        "Bearing": f"{round(heading_deg, 1) % 360:.1f}° ({origins['camera.heading_deg']})",
        "Pitch": pitch,
        "Field of view": f"{viewpoint.fov_deg:.1f}° ({origins['camera.fov_deg']})",
        "Lens": "a panorama" if frame.projection.spherical else f"{film_mm:.0f} mm, on full frame",
        "Camera": viewpoint.camera or "not known",
        "Taken": taken,
        "Visibility": "unlimited, as the worst case" if settings.farm.worst_case else haze,
    }


def of_the_farms(survey: Survey, settings: Settings) -> dict[str, str]:
    found = {}
    for number, farm in enumerate(survey.farms):
        if len(own := survey.drawn[survey.farm_of[survey.drawn] == number]):
            sizes = farm_sizes(survey.turbines.selected(own))
            found[f"Farm {farm.id}"] = f"No. {_runs(sorted((own + 1).tolist()))}; {sizes}"
    if len(survey.distance_m):
        nearest = int(survey.distance_m.argmin())
        name = " ".join(survey.turbines.names[nearest].split())[:60]
        found["Nearest turbine"] = f"{name}, {survey.distance_m[nearest] / 1000:.2f} km"
    if survey.horizon:
        found["Terrain"] = f"{Path(settings.farm.terrain).name[:60]}, taken as bare earth"
    return found


def farm_sizes(turbines: Turbines) -> str:
    statuses, counts = np.unique(turbines.statuses, return_counts=True)
    how_many = ", ".join(f"{count} {word}" for word, count in zip(statuses, counts, strict=True))
    hubs_m, rotors_m = turbines.hub_height_m, turbines.rotor_diameter_m
    sizes = {"hub": hubs_m, "rotor": rotors_m, "tip": hubs_m + rotors_m / 2}
    return f"{how_many}; " + ", ".join(f"{part} {_span(m)}\u00a0m" for part, m in sizes.items())


def of_the_verdicts(verdicts: Sequence[TurbineView]) -> list[str]:
    hubs = sum(bool(one.hub_visible) for one in verdicts)
    tips = sum(bool(one.tip_visible) for one in verdicts)
    told = [f"In the photo, {_showing(hubs, tips, len(verdicts))}."]
    if outside := [one.number for one in verdicts if not one.in_view]:
        told.append(f"Outside the photo: No. {_runs(outside)}.")
    by_reason = defaultdict(list)
    for one in verdicts:
        for reason in filter(None, one.uncertain_because.split("; ")):
            by_reason[reason].append(one.number)
    return told + [f"Uncertain, No. {_runs(found)}: {why}." for why, found in by_reason.items()]


def of_the_bare_earth(survey: Survey) -> list[str]:
    drawn = np.sort(survey.drawn)
    under_m = survey.under_earth_m[drawn]
    hubs = int((survey.turbines.hub_height_m[drawn] > under_m).sum())
    tips = int((survey.tips_m[drawn] > under_m).sum())
    return [f"Over bare earth, {_showing(hubs, tips, len(drawn))}."]


def near_ground_doubt(survey: Survey) -> list[str]:
    """For verdicts that no photo can settle."""
    if not len(numbers := np.flatnonzero(survey.hangs_on_near_ground) + 1):
        return []
    return [
        f"Uncertain, No. {_runs(numbers.tolist())}: the terrain's cells beside the eye hide "
        "a hub or a tip that would show if they were a few metres lower."
    ]


def assumptions(survey: Survey) -> list[str]:
    drawn, turbines, found = survey.drawn, survey.turbines, []

    def share(count: int) -> str:
        return "" if count == len(drawn) else f" for {count} of {len(drawn)} turbines"

    if count := int(survey.level[drawn].sum()):
        found.append(f"level ground{share(count)}, since heights are not known at both ends")
    for key, name in (("hub_height_m", "hub height"), ("rotor_diameter_m", "rotor diameter")):
        if len(sizes_m := getattr(turbines, key)[drawn][turbines.assumed[key][drawn]]):
            found.append(f"a {name} of {_span(sizes_m)} m{share(len(sizes_m))}")
    if survey.wind_from_deg is None:
        found.append("rotors facing the viewer")
    return found


def assumptions_of_the_photo(survey: Survey, viewpoint: Viewpoint, settings: Settings) -> list[str]:
    found = []
    if viewpoint.heading_deg is None:
        found.append("that the camera faces the farm")
    if viewpoint.origins["camera.fov_deg"] == ASSUMED:
        found.append(f"a field of view of {viewpoint.fov_deg:g}°")
    if not viewpoint.sun_deg and settings.light.sun_azimuth_deg is None:
        found.append("the sun's place")
    land = f"a skyline {settings.occlusion.skyline_distance_m:g} m away"
    if survey.horizon:
        near = "looks clearly nearer" if settings.farm.foreground else "rises above it"
        land = f"that land is as far as the terrain, unless it {near}"
    sectors = settings.occlusion.skyline_by_bearing
    return [*found, f"{land}, except at {sectors}" if sectors else land]


def _showing(hubs: int, tips: int, total: int) -> str:
    return f"{hubs} of {total} hubs and {tips} of {total} tips show"


def _span(sizes_m: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{round(m, 1):g}" for m in (sizes_m.min(), sizes_m.max())))


def _runs(numbers: Sequence[int]) -> str:
    """Rising numbers as "1–5, 8"."""
    grouped = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in grouped]
    texts = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MAX_RUNS]]
    more = sum(map(len, runs[MAX_RUNS:]))
    return ", ".join(texts) + (f" and {more} more" if more else "")


def _grid_reference(survey: Survey) -> str:
    grid = systems.grid_at(survey.place, [farm.crs for farm in survey.farms])
    if grid == systems.BRITISH_GRID:
        return grid_reference_of(survey.place)
    lat, lon = survey.place
    east, north = systems.transformed([lon], [lat], systems.WGS84, grid)
    return f"{east[0]:.0f} E, {north[0]:.0f} N ({systems.system(grid).name[:50]})"
