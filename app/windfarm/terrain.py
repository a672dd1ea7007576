"""Ground heights from a local GeoTIFF or SRTM .hgt file. Only the cells needed are read."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from app.core.errors import HinterError, blaming
from app.scene.objects.farm import GROUND_LIMITS_M
from app.windfarm import systems
from app.windfarm.layout import WGS84

SUFFIXES = (".hgt",)  # a dropped .tif is likelier to be a photo
MAX_BLOCK_CELLS = 200_000_000


def heights_m(path: Path, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Interpolated between cells. NaN outside the file, and in its voids."""
    import rasterio

    what = f"Cannot read the terrain {path}"
    is_srtm = path.suffix.lower() == ".hgt"
    with blaming(what, ValueError), warnings.catch_warnings(action="ignore"):
        if not path.stat().st_size or not path.is_file():
            raise HinterError(f"{what}: it is empty, or not a file")
        try:
            # Named drivers only: others would follow links to hosts.
            with rasterio.open(path, driver="SRTMHGT" if is_srtm else "GTiff") as grid:
                return _sampled(grid, lat, lon)
        except rasterio.errors.RasterioError:
            kind = "an SRTM tile with a name like N57W004.hgt" if is_srtm else "a GeoTIFF"
            raise HinterError(f"{what}: it is cut short, damaged, or not {kind}") from None


def _sampled(grid: Any, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    if not grid.crs or grid.count > 2:
        raise ValueError("it is a picture, or does not say where it lies")
    if np.prod(grid.block_shapes[0]) > MAX_BLOCK_CELLS:
        raise ValueError(f"it is one block of over {MAX_BLOCK_CELLS:,} cells: save it in tiles")
    x, y = systems.transformed(lon, lat, WGS84, grid.crs.to_wkt())
    cells = np.reshape(~grid.transform, (3, 3))[:2] @ np.nan_to_num(
        [x, y, np.ones(len(x))], posinf=1e30
    )
    size, found_m = np.array([[grid.width], [grid.height]]), np.full(len(lat), np.nan)
    for index in np.flatnonzero(((cells >= 0) & (cells <= size)).all(axis=0)):
        place = np.clip(cells[:, index] - 0.5, 0, size[:, 0] - 1)
        (left, top), (across, down) = np.floor(place).astype(int), place % 1
        window = (top, min(top + 2, grid.height)), (left, min(left + 2, grid.width))
        around = grid.read(1, window=window, masked=True).astype(float).filled(np.nan)
        around = around * grid.scales[0] + grid.offsets[0]
        weights = np.outer([1 - down, down], [1 - across, across])[: len(around), : around.shape[1]]
        known = (around >= GROUND_LIMITS_M[0]) & (around <= GROUND_LIMITS_M[1])
        if weights[known].sum() > 0.25:
            found_m[index] = np.average(around[known], weights=weights[known])
    return found_m
