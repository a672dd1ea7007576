"""The eye's place and height, and what the terrain hides from there."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.errors import HinterError
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags
from hinter.windfarm import earth, sea
from hinter.windfarm.horizon import Horizon, cast
from hinter.windfarm.terrain import Terrain, open_terrain
from hinter.windfarm.viewpoint import viewpoint_of

BURIED_M = 2.0


class Lookout(NamedTuple):
    place: earth.Place
    ground_m: float  # NaN if it is not known
    terrain: Terrain | None = None
    horizon: Horizon | None = None
    problems: tuple[str, ...] = ()
    sea_below_m: float = -math.inf  # terrain that is lower lies under water


class NoViewpointError(HinterError):
    def __init__(self) -> None:
        super().__init__(
            "The farm needs a viewpoint, and the source has no credible position: "
            "give one, as in --viewpoint 57.52,-3.15"
        )


def lookout_of(settings: Settings, tags: Tags) -> Lookout:
    wanted, camera = settings.farm, settings.camera
    if not (place := viewpoint_of(settings, tags).place):
        raise NoViewpointError
    given_m = math.nan if camera.ground_m is None else camera.ground_m
    if not wanted.terrain:
        return Lookout(place, given_m)
    terrain = open_terrain(wanted.terrain, wanted.terrain_crs, wanted.terrain_unit)
    name = Path(wanted.terrain).name
    problems = list(terrain.remarks)
    (found_m,) = terrain.heights_m(*np.array([place]).T).tolist()
    sea_below_m = sea.sea_below_m(wanted, place, found_m if math.isnan(given_m) else given_m)
    if found_m < sea_below_m:
        found_m = 0.0
    ground_m = found_m if math.isnan(given_m) else given_m
    if math.isnan(ground_m):
        problems.insert(0, f"{name} has no height for the viewpoint")
        return Lookout(place, ground_m, terrain, None, tuple(problems), sea_below_m)
    if math.isnan(given_m) and found_m < sea.DEEPEST_POLDER_M and wanted.below_sea_level == "auto":
        problems.append(
            f"{name} puts the viewpoint {-found_m:.0f} m below the sea, which is taken for dry "
            "land. On the water, set farm.below_sea_level=sea"
        )
    eye_m = ground_m + camera.eye_height_m
    if found_m - eye_m > BURIED_M:
        problems.append(f"{name} puts the ground here {found_m - eye_m:.0f} m above the eye")
    horizon = cast(terrain, place, eye_m, wanted.range_km * 1000, sea_below_m)
    return Lookout(place, ground_m, terrain, horizon, tuple(problems), sea_below_m)
