"""Coordinate reference systems. PROJ works from its own files, and never from the network."""

from functools import lru_cache
from typing import Any

import numpy as np

MARGIN_DEG = 6.0  # countries use one zone well beyond its official area


@lru_cache(maxsize=8)
def system(name: str) -> Any:
    import pyproj

    pyproj.network.set_network_enabled(False)
    try:
        crs = pyproj.CRS.from_user_input(
            "".join(name.split()) if name[:4].lower() == "epsg" else name
        )
    except pyproj.exceptions.CRSError:
        raise ValueError(
            f"{name[:80]} is not a known coordinate system, such as EPSG:4647"
        ) from None
    if not (crs.is_projected or crs.is_geographic):
        raise ValueError(f"{name[:80]} is not a system of map coordinates")
    return crs


def transformed(x: Any, y: Any, source: str, target: str) -> tuple[np.ndarray, np.ndarray]:
    """Eastward first, whatever order a system's definition has. What cannot be is infinite."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    # pyproj takes an array of one for a number, with a warning.
    east, north = _change(source, target).transform(
        *((x, y) if x.size > 1 else (x.tolist(), y.tolist()))
    )
    return np.asarray(east), np.asarray(north)


@lru_cache(maxsize=8)
def _change(source: str, target: str) -> Any:
    import pyproj

    try:
        return pyproj.Transformer.from_crs(system(source), system(target), always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise ValueError(f"{source[:80]} cannot be turned into {target[:80]}: {error}") from None


def is_covered(name: str, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    if not (area := system(name).area_of_use):
        return np.isfinite(lat)
    with np.errstate(invalid="ignore"):
        span_deg = (area.east - area.west) % 360 or 360
        across = (lon - area.west + MARGIN_DEG) % 360 <= span_deg + 2 * MARGIN_DEG
    return across & (lat > area.south - MARGIN_DEG) & (lat < area.north + MARGIN_DEG)
