"""The eye's place and height, and what the terrain hides from there."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.errors import HinterError
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags
from hinter.windfarm import earth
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
    terrain, name = open_terrain(wanted.terrain, wanted.terrain_crs), Path(wanted.terrain).name
    (found_m,) = terrain.heights_m(*np.array([place]).T).tolist()
    ground_m = found_m if math.isnan(given_m) else given_m
    if math.isnan(ground_m):
        return Lookout(place, ground_m, terrain, None, (f"{name} has no height for the viewpoint",))
    eye_m, problems = ground_m + camera.eye_height_m, []
    if found_m - eye_m > BURIED_M:
        problems.append(f"{name} puts the ground here {found_m - eye_m:.0f} m above the eye")
    horizon = cast(terrain, place, eye_m, wanted.range_km * 1000)
    return Lookout(place, ground_m, terrain, horizon, tuple(problems))
