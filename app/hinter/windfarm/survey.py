"""A farm as it stands from one viewpoint: each turbine's distance, bearing and place in view."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from hinter.scene.objects.farm import Farm
from hinter.scene.settings import DECLARED, FarmSettings, Settings
from hinter.sources.tags import Tags
from hinter.windfarm import earth, sea
from hinter.windfarm.horizon import Horizon, columns_of
from hinter.windfarm.lookout import lookout_of
from hinter.windfarm.turbines import Turbines, joined_turbines, turbines_of

UNSURVEYED = (
    "farm.lights", "farm.foreground", "farm.foreground_m", "farm.worst_case", "farm.title",
    "farm.viewpoint_name", "farm.viewpoint_number", "farm.sheet_view", "farm.paper",
)  # fmt: skip
# The settings that a survey depends on.
KEYS = (
    *(key for key in DECLARED if key.startswith("farm.") and key not in UNSURVEYED),
    *("camera.viewpoint", "camera.eye_height_m", "camera.ground_m"),
)
MAX_DRAWN = 5000
FAR_M = 500_000  # for a row to count as swapped
MAX_TOLD = 100
CREST_ERRORS_M = (0.5, 5.0)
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
    farms: tuple[Farm, ...]
    farm_of: np.ndarray  # for each turbine, an index into those
    horizon: Horizon | None
    has_terrain: bool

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
    def reached(self) -> np.ndarray:
        """Which turbines the terrain reaches, with no gap on the way."""
        if not self.horizon:
            return np.zeros(len(self.distance_m), bool)
        return self.horizon.reaches(self.bearing_deg, self.distance_m) & ~self.level

    @cached_property
    def hidden_m(self) -> np.ndarray:
        """How far above each turbine's ground the terrain hides, as far as there is any."""
        if not self.horizon:
            return np.zeros(len(self.distance_m))
        slopes = self.horizon.slope_before(self.bearing_deg, self.distance_m)
        return np.maximum(slopes * self.distance_m - self.bases_m[:, 2], 0)

    @cached_property
    def under_earth_m(self) -> np.ndarray:
        """How far above each turbine's ground either the terrain or the horizon hides."""
        return np.maximum(self.hidden_m, self.cut_m)

    @cached_property
    def hidden_error_m(self) -> np.ndarray:
        """How far `hidden_m` may be off, where a far crest sets it.

        The eye's height over that crest is known to a tenth of a cell's width, within limits. The
        nearer the crest, the more that counts at the turbine.
        """
        if not self.horizon:
            return np.zeros(len(self.distance_m))
        slopes = self.horizon.slope_before(self.bearing_deg, self.distance_m)
        crest_m = self.horizon.far_distance_m(self.bearing_deg, slopes - 1e-4)
        error_m = np.clip(self.horizon.nearest_m / 10, *CREST_ERRORS_M)
        return np.where(crest_m <= self.distance_m, error_m * self.distance_m / crest_m, 0)

    @cached_property
    def hangs_on_near_ground(self) -> np.ndarray:
        """Where a hub or a tip would show, if the ground beside the eye were a little lower."""
        if not self.horizon:
            return np.zeros(len(self.distance_m), bool)
        lowered_m = behind(self, self.horizon.with_near_ground_lowered).hidden_m
        tops_m = np.array([self.turbines.hub_height_m, self.tips_m])
        return self.reached & ((lowered_m < tops_m) & (tops_m <= self.hidden_m)).any(axis=0)

    @cached_property
    def tips_m(self) -> np.ndarray:
        """Above each turbine's ground."""
        return self.turbines.hub_height_m + self.turbines.rotor_diameter_m / 2

    def points_m(self, indices: np.ndarray, heights_m: np.ndarray) -> np.ndarray:
        """Where points so high up those turbines' towers appear in the world."""
        return self.bases_m[indices] + heights_m[..., None] * (0, 0, 1)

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


def survey_of(farm: Farm, settings: Settings, tags: Tags) -> Survey:
    wanted = settings.farm
    turbines, lookout = turbines_of(farm, wanted), lookout_of(settings, tags)
    place, range_m = lookout.place, wanted.range_km * 1000
    distance_m, bearing_deg = earth.distance_and_bearing(place, turbines.lat, turbines.lon)
    in_range, ground_m = distance_m <= range_m, grounds_m(turbines, wanted)
    problems = [*turbines.problems, *_swapped_rows(turbines, place, distance_m, range_m)]
    problems += lookout.problems
    if terrain := lookout.terrain:
        needed = np.flatnonzero(np.isnan(ground_m) & in_range)
        ground_m[needed] = terrain.heights_m(turbines.lat[needed], turbines.lon[needed])
        if len(wet := needed[sea.afloat(ground_m[needed], lookout.sea_below_m)]):
            ground_m[wet] = 0
            if wanted.below_sea_level == "auto":
                problems.append(
                    f"{len(wet)} turbines stand on the water, over the sea bed in "
                    f"{terrain.path.name}. If that is dry land, set farm.below_sea_level=land"
                )
        if lacking := np.isnan(ground_m[needed]).sum():
            problems.append(f"{terrain.path.name} has no height for {lacking} turbines")
        if lookout.horizon:
            has_ground = in_range & ~np.isnan(ground_m)
            cut_off = has_ground & ~lookout.horizon.reaches(bearing_deg, distance_m)
            problems += _gaps(terrain.path.name, lookout.horizon, bearing_deg[cut_off])
    return Survey(
        turbines,
        place,
        distance_m,
        bearing_deg,
        ground_m,
        lookout.ground_m,
        settings.camera.eye_height_m,
        range_m,
        wanted.wind_from_deg,
        tuple(problems),
        (farm,),
        np.zeros(len(distance_m), int),
        lookout.horizon,
        bool(lookout.terrain),
    )


def grounds_m(turbines: Turbines, wanted: FarmSettings) -> np.ndarray:
    """As far as the layout and the user give them."""
    given_m = np.nan if wanted.ground_m is None else wanted.ground_m
    return np.where(np.isnan(turbines.ground_m), given_m, turbines.ground_m)


@lru_cache(maxsize=2)
def joined(*surveys: Survey) -> Survey:
    """Several farms' from one viewpoint, as one list."""
    if len(surveys) == 1:
        return surveys[0]

    def every(name: str) -> np.ndarray:
        return np.concatenate([getattr(survey, name) for survey in surveys])

    common = set.intersection(*(set(survey.problems) for survey in surveys))
    problems = (
        problem if problem in common else f"{survey.farms[0].id}: {problem}"
        for survey in surveys
        for problem in survey.problems
    )
    return replace(
        surveys[0],
        turbines=joined_turbines([survey.turbines for survey in surveys]),
        distance_m=every("distance_m"),
        bearing_deg=every("bearing_deg"),
        ground_m=every("ground_m"),
        problems=tuple(dict.fromkeys(problems)),
        farms=tuple(survey.farms[0] for survey in surveys),
        farm_of=np.repeat(np.arange(len(surveys)), [len(survey.distance_m) for survey in surveys]),
    )


@lru_cache(maxsize=2)
def behind(survey: Survey, horizon: Horizon) -> Survey:
    """The same farm, with other ground before it."""
    return replace(survey, horizon=horizon)


def _gaps(name: str, horizon: Horizon, bearings_deg: np.ndarray) -> list[str]:
    if not len(bearings_deg):
        return []
    gaps_m = horizon.known_to_m[columns_of(bearings_deg)]
    return [
        f"{name} has a gap on the way to {len(gaps_m)} turbines, the nearest "
        f"{gaps_m.min() / 1000:.1f} km away at {bearings_deg[gaps_m.argmin()]:.0f}°"
    ]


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
