"""Ground heights at any place, from one terrain file or a folder of tiles."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from hinter.core.errors import blaming
from hinter.windfarm import earth, systems
from hinter.windfarm.systems import WGS84
from hinter.windfarm.terrain_tiles import TerrainError, TerrainTile, files_of, tile_of

MAX_WINDOW_CELLS = 4200  # a side. A wider window is read with coarser cells
BLOCK_CELLS = 512  # a side: places so near each other are read together
KNOTS = 4  # along a ray, through which a cubic gives its course over the cells
RAYS_AT_ONCE = 600


class Mosaic:
    """Tiles that share one grid. Places are in its cells, with whole numbers at their corners."""

    def __init__(self, tiles: Sequence[TerrainTile]) -> None:
        self._tiles = tiles
        self.crs = tiles[0].crs
        self._cell_from_map = np.linalg.inv(tiles[0].map_from_cell)
        self._corners = np.array([(self._cell_from_map @ t.map_from_cell)[:2, 2] for t in tiles])
        self._corners = self._corners.round().astype(int)
        self._ends = self._corners + [tile.size for tile in tiles]
        middle = (self._corners.min(axis=0) + self._ends.max(axis=0)) / 2
        one_cell = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]]) + np.append(middle, 0)[:, None]
        x, y = tiles[0].map_from_cell[:2] @ one_cell
        lon, lat = systems.transformed(x, y, self.crs, WGS84)
        self._middle = (
            float(np.nan_to_num(lat[0], posinf=0)),
            float(np.nan_to_num(lon[0], posinf=0)),
        )
        # Longitudes may run from 0 to 360, so each is taken within half a turn of the middle.
        self._middle_x = x[0] if systems.system(self.crs).is_geographic else None
        sides_m = earth.distance_and_bearing((lat[0], lon[0]), lat[1:], lon[1:])[0]
        self.cell_m = float(np.nan_to_num(sides_m.max(), nan=30.0))

    def cells(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """2 × N. What the system cannot hold is very far away."""
        x, y = systems.transformed(lon, lat, WGS84, self.crs, self._middle)
        if self._middle_x is not None:
            x = x - 360 * np.round((np.nan_to_num(x, posinf=0) - self._middle_x) / 360)
        places = np.nan_to_num([x, y, np.ones(len(x))], nan=1e15, posinf=1e15, neginf=-1e15)
        return self._cell_from_map[:2] @ places

    def outline(self, crs: str) -> np.ndarray:
        """2 × N points around all its tiles, in that system."""
        across, down = np.linspace(self._corners.min(axis=0), self._ends.max(axis=0), 9).T
        cells = np.dstack([*np.meshgrid(across, down), np.ones((9, 9))]).reshape(-1, 3)
        x, y = self._tiles[0].map_from_cell[:2] @ cells.T
        return np.array(systems.transformed(x, y, self.crs, crs))

    def window(self, cells: np.ndarray) -> "Window | None":
        """The part that holds those 2 × N places, as far as there are tiles."""
        low = np.maximum(np.floor(cells.min(axis=1)) - 2, self._corners.min(axis=0))
        high = np.minimum(np.ceil(cells.max(axis=1)) + 2, self._ends.max(axis=0))
        if (high <= low).any():
            return None
        low, high = low.astype(int), high.astype(int)
        step = -(-int((high - low).max()) // MAX_WINDOW_CELLS)
        heights_m = np.full(-(-(high - low)[::-1] // step), np.nan, np.float32)
        for index in np.flatnonzero(((self._corners < high) & (self._ends > low)).all(axis=1)):
            corner, tile = self._corners[index], self._tiles[int(index)]
            start, end = np.maximum(corner, low), np.minimum(self._ends[index], high)
            (left, top), (right, bottom) = (-(-(at - low) // step) for at in (start, end))
            if right > left and bottom > top:
                area = (*(start - corner).tolist(), *(end - corner).tolist())
                found_m = tile.read(area, (int(right - left), int(bottom - top)))
                np.copyto(heights_m[top:bottom, left:right], found_m, where=~np.isnan(found_m))
        return Window(heights_m, low, step)


class Window:
    def __init__(self, heights_m: np.ndarray, corner: np.ndarray, step: int) -> None:
        self._known = np.isfinite(heights_m).view(np.uint8) * np.uint8(255)
        self._heights_m = cv2.patchNaNs(heights_m, 0.0)
        self._corner = corner
        self._step = step

    def at(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        """Interpolated between the known cells around each place, which come as 2D arrays."""
        x, y = (
            ((values - start) / self._step - 0.5).clip(-9, 2 * MAX_WINDOW_CELLS).astype(np.float32)
            for values, start in zip((across, down), self._corner, strict=True)
        )
        total_m = cv2.remap(self._heights_m, x, y, cv2.INTER_LINEAR)
        share = cv2.remap(self._known, x, y, cv2.INTER_LINEAR) / np.float32(255)
        return np.where(share > 0.25, total_m / np.maximum(share, 0.25), np.float32(np.nan))


class Terrain:
    """Where several grids overlap, the finest counts."""

    def __init__(self, path: Path, crs: str, unit: str) -> None:
        self.path = path
        grids: dict[object, list[TerrainTile]] = {}
        tiles = [tile_of(file, crs, unit) for file in files_of(path)]
        for tile in tiles:
            grids.setdefault(_grid_of(tile), []).append(tile)
        remarks = dict.fromkeys(remark for tile in tiles for remark in tile.remarks)
        self.remarks = tuple(f"{path.name}: {remark}" for remark in remarks)
        with blaming(f"Cannot read the terrain {path}", ValueError, raising=TerrainError):
            self._mosaics = sorted(map(Mosaic, grids.values()), key=lambda one: one.cell_m)
        self.crs, self.cell_m = self._mosaics[0].crs, self._mosaics[0].cell_m

    def outline(self, crs: str) -> np.ndarray:
        return np.hstack([mosaic.outline(crs) for mosaic in self._mosaics])

    def heights_m(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """Of scattered places, at full resolution. NaN outside the tiles, and in their voids."""
        found_m = np.full(len(lat), np.nan)
        for mosaic in self._mosaics:
            lacking = np.flatnonzero(np.isnan(found_m))
            cells = mosaic.cells(lat[lacking], lon[lacking])
            _, block = np.unique(cells // BLOCK_CELLS, axis=1, return_inverse=True)
            for own in (np.flatnonzero(block == number) for number in np.unique(block)):
                if window := mosaic.window(cells[:, own]):
                    for some in np.array_split(own, len(own) // 30_000 + 1):
                        found_m[lacking[some]] = window.at(*cells[:, some, None])[:, 0]
        return found_m

    def over(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """Of a 2D grid of places."""
        found_m = np.full(lat.shape, np.nan, np.float32)
        for mosaic in self._mosaics:
            cells = mosaic.cells(lat.ravel(), lon.ravel())
            if window := mosaic.window(cells):
                np.copyto(
                    found_m, window.at(*cells.reshape(2, *lat.shape)), where=np.isnan(found_m)
                )
        return found_m

    def along(
        self, place: earth.Place, bearings_deg: np.ndarray, distances_m: np.ndarray
    ) -> np.ndarray:
        """A row for each bearing, and a column for each distance."""
        found_m = np.full((len(bearings_deg), len(distances_m)), np.nan, np.float32)
        middle_m, reach_m = distances_m.mean(), np.ptp(distances_m) / 2 + 1
        knots = np.linspace(-1, 1, KNOTS)
        lat, lon = earth.places_at(place, *np.meshgrid(bearings_deg, middle_m + reach_m * knots))
        from_knots = np.vander((distances_m - middle_m) / reach_m, KNOTS) @ np.linalg.inv(
            np.vander(knots)
        )
        for mosaic in self._mosaics:
            cells = mosaic.cells(lat.ravel(), lon.ravel())
            if not (window := mosaic.window(cells)):
                continue
            courses = cells.reshape(2, KNOTS, -1).transpose(0, 2, 1)
            for start in range(0, len(bearings_deg), RAYS_AT_ONCE):
                part = found_m[start : start + RAYS_AT_ONCE]
                places = courses[:, start : start + RAYS_AT_ONCE] @ from_knots.T
                np.copyto(part, window.at(*places), where=np.isnan(part))
        return found_m


def open_terrain(name: str, crs: str = "", unit: str = "auto") -> Terrain:
    """The same one comes again until its files change."""
    with blaming(f"Cannot read the terrain {name}", ValueError, raising=TerrainError):
        stats = [(file, file.stat()) for file in files_of(Path(name))]
    return _opened(Path(name), crs, unit, tuple((f, s.st_mtime_ns, s.st_size) for f, s in stats))


@lru_cache(maxsize=1)
def _opened(path: Path, crs: str, unit: str, version: object) -> Terrain:
    return Terrain(path, crs, unit)


def _grid_of(tile: TerrainTile) -> object:
    """The same for tiles whose cells line up."""
    steps = tile.map_from_cell[:2, :2]
    phase = np.linalg.lstsq(steps, tile.map_from_cell[:2, 2])[0].round(2) % 1
    return tile.crs, tuple(f"{step:.7g}" for step in steps.ravel()), tuple(phase.round(2))
