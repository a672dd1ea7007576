"""Where a farm can be seen from, over bare earth: how many tips and hubs show from each place."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.errors import HinterError
from hinter.core.writing import write_bytes
from hinter.scene.objects.farm import Farm
from hinter.scene.settings import Settings
from hinter.windfarm import earth, sea, systems
from hinter.windfarm.survey import grounds_m
from hinter.windfarm.systems import WGS84
from hinter.windfarm.terrain import Terrain, open_terrain
from hinter.windfarm.turbines import Turbines, joined_turbines, turbines_of

MAX_SIDE, MAX_TURBINES = 1200, 500  # of the map, in cells
RAYS = 2048
UNKNOWN = 65_535
BANDS = ("tips that show", "hubs that show")


class MappedFarm(NamedTuple):
    name: str
    numbers: np.ndarray  # of its turbines, as the table has them
    turbines: Turbines
    sites_m: np.ndarray  # N × 2, in the map's system
    tips: np.ndarray  # how many show from each cell


class VisibilityMap(NamedTuple):
    counts: np.ndarray  # one plane for each of BANDS, north up
    crs: str
    west_m: float
    north_m: float
    cell_m: float
    heights_m: np.ndarray
    farms: tuple[MappedFarm, ...]
    problems: tuple[str, ...] = ()

    @property
    def grid_name(self) -> str:
        return str(systems.system(self.crs).name)

    def at(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The counts at some places."""
        x, y = systems.transformed(lon, lat, WGS84, self.crs)
        rows, columns = np.array([self.north_m - y, x - self.west_m]) // self.cell_m
        height, width = self.counts.shape[1:]
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        rows, columns = (np.where(inside, values, 0).astype(int) for values in (rows, columns))
        return np.where(inside, self.counts[:, rows, columns], UNKNOWN)


def visibility_map(
    farms: Sequence[Farm], settings: Settings, advance: Callable[[], None] = lambda: None
) -> VisibilityMap:
    """It reaches the range beyond the turbines, or as far as the terrain does."""
    wanted = settings.farm
    if not wanted.terrain:
        raise HinterError("A visibility map needs terrain, as with --terrain FILE")
    terrain = open_terrain(wanted.terrain, wanted.terrain_crs, wanted.terrain_unit)
    parts = [turbines_of(farm, wanted) for farm in farms]
    turbines = joined_turbines(parts)
    farm_of = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
    found_m, given_m = terrain.heights_m(turbines.lat, turbines.lon), grounds_m(turbines, wanted)
    ground_m = np.where(np.isnan(given_m), found_m, given_m)
    used = np.flatnonzero(~np.isnan(ground_m))
    if not 0 < len(used) <= MAX_TURBINES:
        raise HinterError(
            f"Cannot make the visibility map: {len(used):,} turbines have a ground height, "
            f"and it takes from 1 to {MAX_TURBINES}"
        )
    middle = turbines.lat[used].mean(), turbines.lon[used[0]]
    sea_below_m = sea.sea_below_m(wanted, middle)
    ground_m[np.isnan(given_m) & sea.afloat(found_m, sea_below_m)] = 0
    crs = _crs_for(terrain, *middle)
    sites_m = np.array(systems.transformed(turbines.lon[used], turbines.lat[used], WGS84, crs))
    range_m = wanted.range_km * 1000
    low_m, high_m = _extent_m(terrain, crs, sites_m, range_m)
    cell_m = float(math.ceil(max(round(terrain.cell_m), (high_m - low_m).max() / MAX_SIDE)))
    west_m, north_m = low_m[0] // cell_m * cell_m, -(-high_m[1] // cell_m) * cell_m
    width, height = (
        math.ceil(side_m / cell_m) for side_m in (high_m[0] - west_m, north_m - low_m[1])
    )
    x, y = west_m + cell_m * (np.arange(width) + 0.5), north_m - cell_m * (np.arange(height) + 0.5)
    east_m, up_m = np.meshgrid(x, y)
    heights_m = terrain.over(*systems.transformed(east_m, up_m, crs, WGS84)[::-1])
    heights_m[heights_m < sea_below_m] = 0

    by_farm = np.zeros((len(farms), len(BANDS), height, width), np.uint16)
    hubs_m = (ground_m + turbines.hub_height_m)[used]
    tips_m = hubs_m + turbines.rotor_diameter_m[used] / 2
    eye_m = settings.camera.eye_height_m
    for farm, (east_m, up_m), *tops_m in zip(farm_of[used], sites_m.T, tips_m, hubs_m, strict=True):
        cell = (east_m - west_m) / cell_m - 0.5, (north_m - up_m) / cell_m - 0.5
        by_farm[farm] += _seen(heights_m, cell, cell_m, tops_m, eye_m, range_m)
        advance()
    counts = by_farm.sum(axis=0, dtype=np.uint16)
    counts[:, np.isnan(heights_m)] = UNKNOWN
    problems = list(terrain.remarks)
    if left_out := len(ground_m) - len(used):
        problems.append(f"{left_out} turbines are not on the map: they have no ground height")
    mapped = tuple(
        MappedFarm(farm.id, used[own] + 1, turbines.selected(used[own]), sites_m.T[own], seen[0])
        for number, (farm, seen) in enumerate(zip(farms, by_farm, strict=True))
        if (own := farm_of[used] == number).any()
    )
    return VisibilityMap(counts, crs, west_m, north_m, cell_m, heights_m, mapped, tuple(problems))


def write_geotiff(path: Path, seen: VisibilityMap) -> None:
    import rasterio

    bands, height, width = seen.counts.shape
    placing = rasterio.Affine(seen.cell_m, 0, seen.west_m, 0, -seen.cell_m, seen.north_m)
    with rasterio.MemoryFile() as memory:
        layout = "GTiff", width, height, bands, seen.crs, placing, "uint16", UNKNOWN
        with memory.open(*layout, compress="deflate") as file:
            file.write(seen.counts)
            file.descriptions = BANDS
        write_bytes(path, memory.read())


def _crs_for(terrain: Terrain, lat: float, lon: float) -> str:
    """The terrain's own if its metres are true ones, and else the farm's UTM zone."""
    if systems.system(terrain.crs).is_projected:
        ahead = earth.reached((lat, lon), 45, 1000)
        x, y = systems.transformed([lon, ahead[1]], [lat, ahead[0]], WGS84, terrain.crs)
        if abs(math.hypot(x[1] - x[0], y[1] - y[0]) - 1000) < 5:
            return terrain.crs
    return systems.utm_zone((lat, lon))


def _extent_m(
    terrain: Terrain, crs: str, sites_m: np.ndarray, range_m: float
) -> tuple[np.ndarray, np.ndarray]:
    outline_m = terrain.outline(crs)
    low_m = np.maximum(sites_m.min(axis=1) - range_m, outline_m.min(axis=1))
    high_m = np.minimum(sites_m.max(axis=1) + range_m, outline_m.max(axis=1))
    if not (high_m > low_m).all():
        raise HinterError(
            "Cannot make the visibility map: the terrain lies beyond the farm's range"
        )
    return low_m, high_m


def _seen(
    heights_m: np.ndarray,
    cell: tuple[float, float],
    cell_m: float,
    tops_m: Sequence[float],
    eye_m: float,
    range_m: float,
) -> np.ndarray:
    """For each top: which cells see it. Sight is mutual, so the rays go out from the turbine."""
    height, width = heights_m.shape
    x, y = np.meshgrid(
        *(
            np.arange(n, dtype="f4") - np.float32(c)
            for n, c in zip((width, height), cell, strict=True)
        )
    )
    away, bearing = cv2.cartToPolar(x, y)
    steps = np.arange(1, min(away.max(), range_m / cell_m) + 2, dtype=np.float32)
    angles = np.arange(RAYS + 1, dtype=np.float32)[:, None] * np.float32(2 * np.pi / RAYS)
    course = (
        np.float32(cell[0]) + np.cos(angles) * steps,
        np.float32(cell[1]) + np.sin(angles) * steps,
    )
    along_m = cv2.remap(
        np.nan_to_num(heights_m, nan=-1e3), *course, cv2.INTER_LINEAR, borderValue=-1e3
    )
    along_m -= earth.drop_m(steps * cell_m)
    eyes_m = heights_m + eye_m - earth.drop_m(away * cell_m)
    # An eye's own cell hides nothing from it.
    back = np.floor(away - 2), bearing * np.float32(RAYS / 2 / np.pi)
    seen = []
    for top_m in map(np.float32, tops_m):
        highest = np.maximum.accumulate((along_m - top_m) / steps, axis=1)
        before = cv2.remap(highest, *back, cv2.INTER_LINEAR, borderValue=-1e6)
        seen.append((eyes_m - top_m >= before * away) & (away * cell_m <= range_m))
    return np.array(seen)
