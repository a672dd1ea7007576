"""Coordinate reference systems. PROJ works from its own files, and never from the network."""

import math
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from hinter.windfarm.earth import Place

WGS84, BRITISH_GRID = "EPSG:4326", "EPSG:27700"
MARGIN_DEG = 6.0  # countries use one zone well beyond its official area
WORLD_DEG = (-180.0, -90.0, 180.0, 90.0)
ELLIPSOIDAL = "its heights are above the ellipsoid, which lies up to 100 m from the sea's level"


class Vertical(NamedTuple):
    unit_m: float = 1.0
    is_depth: bool = False
    is_ellipsoidal: bool = False
    is_guessed: bool = False  # the unit is that of a grid in feet


class _Operation(NamedTuple):
    pipeline: str
    area_deg: tuple[float, float, float, float]  # west, south, east and north
    accuracy_m: float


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


def transformed(
    x: Any, y: Any, source: str, target: str, near: Place | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Eastward first, whatever order a system's definition has. What cannot be is infinite.

    All points get one datum shift: that of the place `near`, or else of their own middle.
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    lat, lon = near or _middle(x, y, source)
    transformer = _transformer_at(source, target, round(lat, 1), round(lon, 1))
    # pyproj takes an array of one for a number, with a warning.
    east, north = transformer.transform(*((x, y) if x.size > 1 else (x.tolist(), y.tolist())))
    return np.asarray(east), np.asarray(north)


def datum_remarks(name: str) -> list[str]:
    """Says so if the system's datum is not tied to that of GPS."""
    if _operations(name, WGS84):
        return []
    return ["its system has no known datum shift to WGS 84, so places may be 100 m or more off"]


def _middle(x: np.ndarray, y: np.ndarray, source: str) -> Place:
    known = np.isfinite(x) & np.isfinite(y)
    if not known.any():
        return 0.0, 0.0
    lon, lat = _ballpark(source, WGS84).transform(np.median(x[known]), np.median(y[known]))
    return (lat, lon) if math.isfinite(lat + lon) else (0.0, 0.0)


@lru_cache(maxsize=16)
def _transformer_at(source: str, target: str, lat: float, lon: float) -> Any:
    """Uses the most accurate operation whose area holds the place, or else lies nearest to it.

    Left to itself, PROJ chooses for each point, and outside every area it shifts no datum at all.
    """
    import pyproj

    def rank(operation: _Operation) -> tuple[float, float]:
        west, south, east, north = operation.area_deg
        span_deg = (east - west) % 360 or 360
        from_middle_deg = abs((lon - west - span_deg / 2 + 180) % 360 - 180)
        outside_deg = max(from_middle_deg - span_deg / 2, south - lat, lat - north, 0)
        return outside_deg, operation.accuracy_m

    if operations := _operations(source, target):
        return pyproj.Transformer.from_pipeline(min(operations, key=rank).pipeline)
    return _ballpark(source, target)


@lru_cache(maxsize=8)
def _operations(source: str, target: str) -> list[_Operation]:
    from pyproj.transformer import TransformerGroup

    ends = system(source).to_2d(), system(target).to_2d()
    with warnings.catch_warnings(action="ignore"):  # that finer grids could be downloaded
        group = TransformerGroup(*ends, always_xy=True, allow_ballpark=False)
    return [
        _Operation(
            pipeline=one.definition,
            area_deg=one.area_of_use.bounds if one.area_of_use else WORLD_DEG,
            accuracy_m=one.accuracy if one.accuracy >= 0 else math.inf,
        )
        for one in group.transformers
    ]


@lru_cache(maxsize=8)
def _ballpark(source: str, target: str) -> Any:
    import pyproj

    try:
        return pyproj.Transformer.from_crs(system(source), system(target), always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise ValueError(f"{source[:80]} cannot be turned into {target[:80]}: {error}") from None


def vertical_of(name: str) -> Vertical:
    """How the system counts heights. With no vertical axis, a grid in feet suggests feet."""
    crs = system(name)
    for axis in crs.axis_info:
        if axis.direction in ("up", "down"):
            return Vertical(
                unit_m=axis.unit_conversion_factor,
                is_depth=axis.direction == "down",
                is_ellipsoidal=axis.name.lower().startswith("ellipsoidal"),
            )
    grid_unit = crs.axis_info[0]
    if crs.is_projected and "foot" in grid_unit.unit_name.lower():
        return Vertical(unit_m=grid_unit.unit_conversion_factor, is_guessed=True)
    return Vertical()


def grid_at(place: Place, preferred: Sequence[str]) -> str:
    """The first of those that is a grid and holds the place; else the British grid, or UTM."""
    lat, lon = place
    for name in filter(None, preferred):
        is_another_grid = system(name).is_projected and system(name).to_epsg() != 27700
        if is_another_grid and is_covered(name, np.array(lat), np.array(lon)):
            return name
    is_in_ireland = lon < -5.4 and 51.9 < lat < 55.3
    is_in_france = lat < 50 + 0.65 * lon
    if 49.8 < lat < 61 and -7.5 < lon < 2.5 and not (is_in_ireland or is_in_france):
        return BRITISH_GRID
    return utm_zone(place)


def utm_zone(place: Place) -> str:
    lat, lon = place
    return f"EPSG:{(32_601 if lat >= 0 else 32_701) + int(lon + 180) // 6 % 60}"


def is_covered(name: str, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    if not (area := system(name).area_of_use):
        return np.isfinite(lat)
    with np.errstate(invalid="ignore"):
        span_deg = (area.east - area.west) % 360 or 360
        across = (lon - area.west + MARGIN_DEG) % 360 <= span_deg + 2 * MARGIN_DEG
    return across & (lat > area.south - MARGIN_DEG) & (lat < area.north + MARGIN_DEG)
