"""A farm as it stands from one viewpoint: each turbine's distance, bearing and place in view."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from app.core.errors import HinterError
from app.scene.objects.farm import Farm
from app.scene.settings import DECLARED, Settings
from app.sources.tags import Tags
from app.windfarm import earth, terrain
from app.windfarm.turbines import Turbines, turbines_of
from app.windfarm.viewpoint import viewpoint_of

# The settings that a survey depends on.
KEYS = (
    *(key for key in DECLARED if key.startswith("farm.") and key != "farm.lights"),
    *("camera.viewpoint", "camera.eye_height_m", "camera.ground_m"),
)
MAX_DRAWN = 5000
FAR_M = 500_000  # for a row to count as swapped
MAX_TOLD = 100
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Survey:
    turbines: Turbines
    place: earth.Place
    distance_m: np.ndarray
    bearing_deg: np.ndarray
    ground_m: np.ndarray  # NaN where it is not known
    own_ground_m: float  # likewise
    eye_height_m: float
    range_m: float
    wind_from_deg: float | None
    problems: tuple[str, ...]

    @cached_property
    def in_range(self) -> np.ndarray:
        """Indices, from far to near."""
        order = np.argsort(-self.distance_m, kind="stable")
        return order[self.distance_m[order] <= self.range_m]

    @cached_property
    def drawn(self) -> np.ndarray:
        return self.in_range[-MAX_DRAWN:]

    @cached_property
    def level(self) -> np.ndarray:
        """Where either end's ground is unknown, so that level ground is assumed."""
        return np.isnan(self.ground_m - self.own_ground_m)

    @cached_property
    def rise_m(self) -> np.ndarray:
        return np.nan_to_num(self.ground_m - self.own_ground_m)

    @cached_property
    def bases_m(self) -> np.ndarray:
        return earth.seen_at_m(self.distance_m, self.bearing_deg, self.rise_m - self.eye_height_m)

    @cached_property
    def eye_above_sea_m(self) -> float:
        """With no heights, level ground stands for the sea. Land below the sea lowers it."""
        if self.level[self.drawn].all():
            return self.eye_height_m
        return self.eye_height_m + max(self.own_ground_m, 0, -self.rise_m[self.drawn].min())

    @cached_property
    def cut_m(self) -> np.ndarray:
        """How much of each turbine the horizon hides."""
        above_sea_m = self.eye_above_sea_m - self.eye_height_m + self.rise_m
        return np.maximum(
            earth.hidden_height_m(self.distance_m, self.eye_above_sea_m) - above_sea_m, 0
        )

    @cached_property
    def middle_deg(self) -> float:
        """The bearing of the nearest group of turbines."""
        near = self.drawn[-20:] if len(self.drawn) else np.argsort(self.distance_m)[:1]
        return float(
            np.degrees(np.angle(np.exp(1j * np.radians(self.bearing_deg[near])).sum())) % 360
        )

    @property
    def out_of_range(self) -> str:
        """Why nothing is drawn, if nothing is."""
        if len(self.drawn) or not len(self.distance_m):
            return ""
        nearest = int(self.distance_m.argmin())
        return (
            f"No turbine is within {self.range_m / 1000:g} km of the viewpoint "
            f"{self.place[0]:.5f}, {self.place[1]:.5f}: the nearest, "
            f"{self.turbines.names[nearest]}, is {self.distance_m[nearest] / 1000:,.0f} km away"
            f"{_swap_hint(self)}"
        )

    @property
    def count(self) -> str:
        total, near = len(self.distance_m), len(self.in_range)
        cut = f"; the nearest {MAX_DRAWN:,} are drawn" if near > MAX_DRAWN else ""
        return f"{near:,} of {total:,} turbines are in range ({self.range_m / 1000:g} km){cut}"


class NoViewpointError(HinterError):
    def __init__(self) -> None:
        super().__init__(
            "The farm needs a viewpoint, and the source has no credible position: "
            "give one, as in --viewpoint 57.52,-3.15"
        )


def survey_of(farm: Farm, settings: Settings, tags: Tags) -> Survey:
    wanted, camera = settings.farm, settings.camera
    turbines = turbines_of(farm, wanted)
    if not (place := viewpoint_of(settings, tags).place):
        raise NoViewpointError
    distance_m, bearing_deg = earth.distance_and_bearing(place, turbines.lat, turbines.lon)
    range_m = wanted.range_km * 1000
    given_m = [np.nan if m is None else m for m in (wanted.ground_m, camera.ground_m)]
    ground_m = np.append(
        np.where(np.isnan(turbines.ground_m), given_m[0], turbines.ground_m), given_m[1]
    )
    problems = [*turbines.problems, *_swapped_rows(turbines, place, distance_m, range_m)]
    if wanted.terrain:
        needed = np.flatnonzero(np.isnan(ground_m) & np.append(distance_m <= range_m, True))
        lat, lon = np.append(turbines.lat, place[0]), np.append(turbines.lon, place[1])
        ground_m[needed] = terrain.heights_m(Path(wanted.terrain), lat[needed], lon[needed])
        lacking = np.isnan(ground_m[needed]).sum() - np.isnan(ground_m[-1])
        parts = ["the viewpoint"] * bool(np.isnan(ground_m[-1])) + [f"{lacking} turbines"] * bool(
            lacking
        )
        if parts:
            problems.append(f"{Path(wanted.terrain).name} has no height for {' and '.join(parts)}")
    return Survey(
        turbines,
        place,
        distance_m,
        bearing_deg,
        ground_m[:-1],
        float(ground_m[-1]),
        camera.eye_height_m,
        range_m,
        wanted.wind_from_deg,
        tuple(problems),
    )


def report_problems(survey: Survey) -> None:
    for problem in survey.problems[:MAX_TOLD]:
        log.warning("%s", problem)
    if (more := len(survey.problems) - MAX_TOLD) > 0:
        log.warning("and %d more rows are left out or in doubt", more)


def _near_if_swapped(
    turbines: Turbines, place: earth.Place, which: np.ndarray, range_m: float
) -> np.ndarray:
    which = which[np.abs(turbines.lon[which] - place[0]) < 3]  # the others cannot be near
    return which[
        earth.distance_and_bearing(place, turbines.lon[which], turbines.lat[which])[0] <= range_m
    ]


def _swapped_rows(
    turbines: Turbines, place: earth.Place, distance_m: np.ndarray, range_m: float
) -> list[str]:
    if (distance_m > range_m).all():
        return []
    return [
        f"{turbines.noun} {turbines.rows[index]} ({turbines.names[index]}) is "
        f"{distance_m[index] / 1000:,.0f} km away: its latitude and longitude seem to be swapped"
        for index in _near_if_swapped(turbines, place, np.flatnonzero(distance_m > FAR_M), range_m)
    ]


def _swap_hint(survey: Survey) -> str:
    turbines, (lat, lon), range_m = survey.turbines, survey.place, survey.range_m
    if len(_near_if_swapped(turbines, survey.place, np.arange(len(turbines.lat)), range_m)):
        return ". Latitude and longitude seem to be swapped, in the layout or in the viewpoint"
    if (earth.distance_and_bearing((lat, -lon), turbines.lat, turbines.lon)[0] <= range_m).any():
        return ". A longitude seems to have the wrong sign: west is negative"
    return ""
