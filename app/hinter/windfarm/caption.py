"""What a montage must say of itself: the camera, the farm, and all that was assumed."""

import math
from pathlib import Path

from hinter.scene.settings import Settings
from hinter.windfarm.survey import Survey
from hinter.windfarm.viewpoint import ASSUMED, Viewpoint

CLAIM = "An illustration made with Hinter. It claims compliance with no planning standard."


def facts(
    survey: Survey,
    viewpoint: Viewpoint,
    settings: Settings,
    heading_deg: float,
    pitch_deg: float,
    pitch_origin: str,
) -> dict[str, str]:
    """Each value, with where it came from."""
    origins, (lat, lon) = viewpoint.origins, survey.place
    found = {
        "Position": f"{lat:.6f}, {lon:.6f} ({origins['camera.viewpoint']})",
        "Eye height": f"{survey.eye_height_m:g} m",
        "Bearing": f"{round(heading_deg, 1) % 360:.1f}° ({origins['camera.heading_deg']})",
        "Pitch": f"{pitch_deg:z.1f}° ({pitch_origin})",
        "Field of view": f"{viewpoint.fov_deg:.1f}° ({origins['camera.fov_deg']})",
        "Camera": viewpoint.camera or "not known",
        "Taken": "not known",
        "Visibility": f"{settings.light.visibility_km:g} km",
    }
    if not math.isnan(survey.own_ground_m):
        found["Eye height"] += f", on ground at {survey.own_ground_m:.0f} m"
    if viewpoint.taken:
        when = viewpoint.taken.isoformat(" ", "minutes")
        found["Taken"] = f"{when} ({origins['light.time']})"
    if len(survey.distance_m):
        nearest = int(survey.distance_m.argmin())
        name = " ".join(survey.turbines.names[nearest].split())[:60]
        found["Nearest turbine"] = f"{name}, {survey.distance_m[nearest] / 1000:.2f} km"
    if len(survey.farms) > 1:
        found["Farms"] = ", ".join(f"{farm.id[:40]} ({farm.status})" for farm in survey.farms)
    if survey.horizon:
        found["Terrain"] = f"{Path(settings.farm.terrain).name[:60]}, taken as bare earth"
    return found


def assumptions(survey: Survey, viewpoint: Viewpoint, settings: Settings) -> list[str]:
    drawn, turbines, found = survey.drawn, survey.turbines, []

    def share(count: int) -> str:
        return "" if count == len(drawn) else f" for {count} of {len(drawn)} turbines"

    if count := int(survey.level[drawn].sum()):
        found.append(f"level ground{share(count)}, since heights are not known at both ends")
    for key, name in (("hub_height_m", "hub height"), ("rotor_diameter_m", "rotor diameter")):
        if len(sizes_m := getattr(turbines, key)[drawn][turbines.assumed[key][drawn]]):
            span = " to ".join(dict.fromkeys(f"{m:.0f}" for m in (sizes_m.min(), sizes_m.max())))
            found.append(f"a {name} of {span} m{share(len(sizes_m))}")
    if viewpoint.heading_deg is None:
        found.append("that the camera faces the farm")
    if viewpoint.origins["camera.fov_deg"] == ASSUMED:
        found.append(f"a field of view of {viewpoint.fov_deg:g}°")
    if survey.wind_from_deg is None:
        found.append("rotors facing the viewer")
    if not viewpoint.sun_deg and settings.light.sun_azimuth_deg is None:
        found.append("the sun's place")
    skyline = f"a skyline {settings.occlusion.skyline_distance_m:g} m away"
    if survey.horizon:
        skyline = (
            "that the land in the photo is as far as the terrain, and what rises above it is near"
        )
    sectors = settings.occlusion.skyline_by_bearing
    return [*found, f"{skyline}, except at {sectors}" if sectors else skyline]
