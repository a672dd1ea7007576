"""`hinter farm`."""

import logging
import math
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from app.cli.additions import Additions
from app.cli.console import print_json, print_table
from app.cli.options import AsJson, Changes
from app.core.errors import HinterError
from app.scene.settings import Settings
from app.sources.tags import Tags
from app.windfarm import earth
from app.windfarm.survey import Survey, report_problems, survey_of

HEADER = (
    "No.", "Name", "Latitude", "Longitude", "Distance, m", "Bearing, °", "Hub, m", "Rotor, m",
    "Ground, m", "Drop, m",
)  # fmt: skip
log = logging.getLogger(__name__)


def farm(
    changes: Changes,
    additions: Additions,
    layout: Annotated[Path, Argument(help="CSV, TSV, XLSX, GeoJSON, KML or KMZ.")],
    as_json: AsJson = False,
) -> None:
    """List a layout's turbines as they lie from --viewpoint."""
    settings = Settings().changed(changes)
    if not settings.camera.viewpoint:
        raise HinterError("hinter farm needs --viewpoint LAT,LON")
    survey = survey_of(additions.farm(layout), settings, Tags())
    report_problems(survey)
    log.log(
        logging.WARNING if survey.out_of_range else logging.INFO,
        "%s",
        survey.out_of_range or survey.count,
    )
    rows = _rows(survey)
    if as_json:
        print_json(rows)
    else:
        print_table(
            "Turbines (* is assumed)", HEADER, (_cells(n, r) for n, r in enumerate(rows, 1))
        )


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
    listed = {"name": turbines.names} | {key: array.tolist() for key, array in columns.items()}
    listed["ground_m"] = [None if math.isnan(m) else m for m in survey.ground_m.round(2).tolist()]  # type: ignore[misc]
    flags = zip(*(where.tolist() for where in turbines.assumed.values()), strict=True)
    listed["assumed"] = [
        [key for key, on in zip(turbines.assumed, row, strict=True) if on] for row in flags
    ]  # type: ignore[misc]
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
    return [number, row["name"], *place, *sizes, ground, f"{row['drop_m']:.1f}"]
