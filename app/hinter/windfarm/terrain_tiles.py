"""Terrain files: GeoTIFF, Esri .asc and SRTM .hgt. Only the cells that are needed are read."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hinter.core.errors import HinterError, blaming
from hinter.scene.objects.farm import GROUND_LIMITS_M
from hinter.windfarm import systems

# Named drivers only: others would follow links to hosts.
KINDS = {
    ".hgt": ("SRTMHGT", "an SRTM tile with a name like N57W004.hgt"),
    ".asc": ("AAIGrid", "an Esri ASCII grid"),
    ".tif": ("GTiff", "a GeoTIFF"),
    ".tiff": ("GTiff", "a GeoTIFF"),
}
MAX_TILES = 20_000
MAX_BLOCK_CELLS = 200_000_000
CACHE_BYTES = 64 << 20  # for GDAL's decoded blocks. rasterio counts it in bytes, not megabytes
NO_UNIT = ("", "unknown", "unspecified", "none", "no")
ABOVE_THE_SEA = re.compile(r"\s*\b(a?m?sl|aod|nhn|above .*)$|(?<=^m)(asl|aod)$")
UNITS_M = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet", "international foot"), 0.3048),
    **dict.fromkeys(("us survey foot", "us survey feet", "us-ft", "ftus", "foot_us"), 1200 / 3937),
    **dict.fromkeys(("dm", "decimetre", "decimeter"), 0.1),
    **dict.fromkeys(("cm", "centimetre", "centimeter"), 0.01),
    **dict.fromkeys(("mm", "millimetre", "millimeter"), 0.001),
}


class TerrainError(HinterError):
    """The terrain is at fault, and not the layout that stands on it."""


class TerrainTile(NamedTuple):
    path: Path
    crs: str
    map_from_cell: np.ndarray  # 3 × 3, from the corner of the first cell
    size: tuple[int, int]
    scale_m: float
    offset_m: float
    remarks: tuple[str, ...]  # what had to be assumed

    def read(self, window: tuple[int, int, int, int], size: tuple[int, int]) -> np.ndarray:
        """Of its left, top, right and bottom, at that size, in metres. Voids are NaN."""
        left, top, right, bottom = window
        with _opened(self.path) as grid:
            area = (top, bottom), (left, right)
            values = grid.read(1, window=area, out_shape=size[::-1], masked=True, out_dtype="f4")
        heights_m = values.filled(np.nan) * np.float32(self.scale_m) + np.float32(self.offset_m)
        heights_m[(heights_m < GROUND_LIMITS_M[0]) | (heights_m > GROUND_LIMITS_M[1])] = np.nan
        return heights_m


def files_of(path: Path) -> list[Path]:
    """The file itself, or the tiles in a folder and those under it."""
    what = f"Cannot read the terrain {path}"
    with blaming(what, ValueError, raising=TerrainError):
        if not path.is_dir():
            if not path.stat().st_size or not path.is_file():
                raise TerrainError(f"{what}: it is empty, or not a file")
            return [path]
        files = []
        for file in path.rglob("*"):
            if file.suffix.lower() in KINDS and not file.name.startswith("."):
                files.append(file)
            if len(files) > MAX_TILES:
                raise TerrainError(f"{what}: it holds over the limit of {MAX_TILES:,} tiles")
    if not files:
        raise TerrainError(f"{what}: the folder holds no .tif, .asc or .hgt file")
    return sorted(files)


def is_terrain(path: Path) -> bool:
    """A TIFF may be a photo: it counts if it has one band, and says where it lies."""
    if KINDS.get(path.suffix.lower()) != KINDS[".tif"]:
        return path.suffix.lower() in KINDS
    with suppress(HinterError), _opened(path) as grid:
        return grid.count <= 2 and not grid.transform.is_identity
    return False


def tile_of(path: Path, crs: str, unit: str = "auto") -> TerrainTile:
    """`crs` is for a file that declares none. A `unit` of heights overrules the file's own."""
    with _opened(path) as grid:
        if grid.count > 2 or grid.transform.is_identity:
            raise ValueError("it is a picture, or does not say where it lies")
        # GDAL reports a system that it cannot identify as a local one, which is neither.
        is_declared = grid.crs and (grid.crs.is_projected or grid.crs.is_geographic)
        if not (own := grid.crs.to_wkt() if is_declared else crs):
            raise ValueError(
                "it names no coordinate system: give one, as in --terrain-crs EPSG:27700"
            )
        if np.prod(grid.block_shapes[0]) > MAX_BLOCK_CELLS:
            raise ValueError(f"it is one block of over {MAX_BLOCK_CELLS:,} cells: save it in tiles")
        vertical = systems.vertical_of(own)
        remarks = systems.datum_remarks(own)
        unit_m = UNITS_M.get(unit) or _declared_unit_m(grid.units[0] or _z_units(path))
        if not unit_m and vertical.is_guessed:
            remarks.append(
                "its heights have no unit, and are taken to be in feet like its grid: "
                "--terrain-unit says otherwise"
            )
        if vertical.is_ellipsoidal:
            remarks.append(systems.ELLIPSOIDAL)
        upward_m = (unit_m or vertical.unit_m) * (-1 if vertical.is_depth else 1)
        return TerrainTile(
            path=path,
            crs=systems.system(own).to_2d().to_wkt(),
            map_from_cell=np.reshape(grid.transform, (3, 3)),
            size=(grid.width, grid.height),
            scale_m=grid.scales[0] * upward_m,
            offset_m=grid.offsets[0] * upward_m,
            remarks=tuple(remarks),
        )


def _declared_unit_m(text: str) -> float | None:
    """GDAL's unit is free text, such as "m.a.s.l."."""
    name = ABOVE_THE_SEA.sub("", text.replace(".", "").strip().lower())
    if name not in (*UNITS_M, *NO_UNIT):
        raise ValueError(
            f"its heights are in {text[:40]!r}, which Hinter does not know as a length: "
            "give their unit, as in --terrain-unit m"
        )
    return UNITS_M.get(name)


def _z_units(path: Path) -> str:
    """An old-style Esri .prj names the unit of heights, and GDAL passes over it."""
    for sidecar in (path.with_suffix(".prj"), path.with_suffix(".PRJ")):
        if sidecar.is_file():
            found = re.search(rb"(?im)^Zunits\s+([a-z]+)", sidecar.read_bytes())
            return found[1].decode() if found else ""
    return ""


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import rasterio

    what = f"Cannot read the terrain {path}"
    driver, kind = KINDS.get(path.suffix.lower(), KINDS[".tif"])
    with blaming(what, ValueError, raising=TerrainError), warnings.catch_warnings(action="ignore"):
        try:
            with (
                rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
                rasterio.open(path, driver=driver) as grid,
            ):
                yield grid
        except rasterio.errors.RasterioError:
            raise TerrainError(f"{what}: it is cut short, damaged, or not {kind}") from None
