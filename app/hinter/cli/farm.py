"""`hinter farm`."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hinter.cli.additions import Additions
from hinter.cli.console import print_json, print_table, progress
from hinter.cli.options import AsJson, Changes
from hinter.core.errors import HinterError
from hinter.runtime.offline.inputs import protect_inputs
from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.settings import AUTO, Settings
from hinter.sources.opening import is_live, open_source
from hinter.sources.tags import Tags
from hinter.windfarm import earth
from hinter.windfarm.reports import caption
from hinter.windfarm.survey import Survey, joined, report_problems, survey_of
from hinter.windfarm.visibility_map import visibility_map

HEADER = (
    "No.", "Name", "Latitude", "Longitude", "Distance, m", "Bearing, °", "Hub, m", "Rotor, m",
    "Ground, m", "Drop, m", "Hidden, m", "Farm", "Status",
)  # fmt: skip
log = logging.getLogger(__name__)


def farm(
    changes: Changes,
    additions: Additions,
    layout: Annotated[
        Path | None, Argument(metavar="[LAYOUT]", help="A table or a GIS file of turbines.")
    ] = None,
    seen_from: Annotated[
        Path | None,
        Option(
            "--visibility-map", metavar="FILE.pdf|.tif", help="Map where tips and hubs show from."
        ),
    ] = None,
    wireline: Annotated[
        Path | None, Option(metavar="FILE.pdf", help="Draw a wireline sheet, with no photo.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the turbines of a layout, or of --scene, as they lie from --viewpoint."""
    layouts = [*filter(None, [layout]), *additions.layouts]
    changes, scene = replace(additions, layouts=layouts).staged(changes)
    if not (scene and (farms := [farm for farm in scene.farms if farm.visible])):
        raise HinterError("hinter farm needs a layout, or a --scene that has a farm")
    settings = Settings().changed(changes)
    tags = _tags_of(settings)
    if seen_from:
        _map(seen_from, farms, settings)
    if not (settings.camera.viewpoint or tags.place):
        if seen_from and not (as_json or wireline):
            return
        raise HinterError("hinter farm needs --viewpoint LAT,LON")
    survey = joined(*(survey_of(one, settings, tags) for one in farms))
    report_problems(survey)
    log.log(
        logging.WARNING if survey.out_of_range else logging.INFO,
        "%s",
        survey.out_of_range or survey.count,
    )
    for doubt in caption.near_ground_doubt(survey):
        log.warning("%s", doubt)
    if wireline:
        _wireline(wireline, survey, settings, tags)
    rows = _rows(survey)
    if as_json:
        print_json(rows)
    else:
        print_table(
            "Turbines (* is assumed, ? is uncertain)",
            HEADER,
            (_cells(n, r) for n, r in enumerate(rows, 1)),
        )


def _tags_of(settings: Settings) -> Tags:
    """A scene's own photo may know the viewpoint."""
    if settings.camera.viewpoint or settings.source.name == AUTO or is_live(settings.source.name):
        return Tags()
    with open_source(settings.source) as source:
        return source.tags


def _map(path: Path, farms: Sequence[Farm], settings: Settings) -> None:
    from hinter.windfarm.reports.map_page import MAP_SUFFIXES, write_map  # which loads Qt

    if path.suffix.lower() not in MAP_SUFFIXES:
        raise HinterError(
            f"Cannot write {path}: a visibility map is a .pdf, or a GeoTIFF named .tif"
        )
    protect_inputs(None, settings, path, Scene(objects=tuple(farms)).files)
    with progress("Mapping", None) as advance:
        seen = visibility_map(farms, settings, advance)
    for problem in seen.problems:
        log.warning("%s", problem)
    write_map(path, seen, settings)


def _wireline(path: Path, survey: Survey, settings: Settings, tags: Tags) -> None:
    from hinter.windfarm.reports.sheets import wireline_alone, write_sheets  # which loads Qt

    if path.suffix.lower() != ".pdf":
        raise HinterError(f"Cannot write {path}: a wireline sheet is a PDF, named .pdf")
    if survey.out_of_range:
        raise HinterError(survey.out_of_range)
    protect_inputs(None, settings, path, Scene(objects=survey.farms).files)
    write_sheets(path, settings.farm, [wireline_alone(survey, settings, tags)])


def _rows(survey: Survey) -> list[dict[str, Any]]:
    turbines = survey.turbines
    columns = {
        "lat": turbines.lat,
        "lon": turbines.lon,
        "distance_m": survey.distance_m.round(3),
        "bearing_deg": survey.bearing_deg.round(6) % 360,
        "hub_height_m": turbines.hub_height_m.round(3),
        "rotor_diameter_m": turbines.rotor_diameter_m.round(3),
        "drop_m": earth.drop_m(survey.distance_m).round(4),
        "row": turbines.rows,
    }
    listed: dict[str, Any] = {"name": turbines.names} | {
        key: array.tolist() for key, array in columns.items()
    }
    listed["ground_m"] = [None if math.isnan(m) else m for m in survey.ground_m.round(2).tolist()]
    flags = zip(*(where.tolist() for where in turbines.assumed.values()), strict=True)
    listed["assumed"] = [
        [key for key, on in zip(turbines.assumed, row, strict=True) if on] for row in flags
    ]
    hidden = zip(survey.hidden_m.round(2).tolist(), survey.reached.tolist(), strict=True)
    listed["hidden_m"] = [metres if reached else None for metres, reached in hidden]
    listed["farm"] = [survey.farms[index].id for index in survey.farm_of.tolist()]
    listed["status"] = turbines.statuses.tolist()
    listed["hangs_on_near_ground"] = survey.hangs_on_near_ground.tolist()
    return [dict(zip(listed, row, strict=True)) for row in zip(*listed.values(), strict=True)]


def _cells(number: int, row: dict[str, Any]) -> list[object]:
    sizes = [
        f"{row[key]:g}{'*' * (key in row['assumed'])}"
        for key in ("hub_height_m", "rotor_diameter_m")
    ]
    place = (
        f"{row['lat']:.6f}",
        f"{row['lon']:.6f}",
        f"{row['distance_m']:.0f}",
        f"{row['bearing_deg']:.2f}",
    )
    ground = "" if row["ground_m"] is None else f"{row['ground_m']:.0f}"
    hidden = "" if row["hidden_m"] is None else f"{row['hidden_m']:.0f}"
    if row["hangs_on_near_ground"]:
        hidden += "?"
    return [
        number,
        row["name"],
        *place,
        *sizes,
        ground,
        f"{row['drop_m']:.1f}",
        hidden,
        row["farm"],
        row["status"],
    ]
