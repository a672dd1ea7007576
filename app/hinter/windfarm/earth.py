"""Distances on the WGS 84 ellipsoid, and what the earth's curve hides. Each takes arrays too."""

from functools import cache
from typing import Any

import numpy as np

Place = tuple[float, float]  # latitude and longitude
RADIUS_M = 6_367_000.0
REFRACTION = 0.075  # k in d² (1 − 2k) / 2R, as windPRO uses it
SEEMING_RADIUS_M = RADIUS_M / (1 - 2 * REFRACTION)


@cache
def _ellipsoid() -> Any:
    from pyproj import Geod

    return Geod(ellps="WGS84")


def distance_and_bearing(start: Place, lat: Any, lon: Any) -> tuple[np.ndarray, np.ndarray]:
    """Metres, and degrees from true north."""
    lat, lon = np.atleast_1d(lat).astype(float), np.atleast_1d(lon).astype(float)
    ends = (np.full(lat.shape, start[1]), np.full(lat.shape, start[0]), lon, lat)
    bearing_deg, _, distance_m = _ellipsoid().inv(*(values.tolist() for values in ends))
    return np.array(distance_m), np.array(bearing_deg) % 360 % 360


def reached(start: Place, bearing_deg: float, distance_m: float) -> Place:
    lon, lat, _ = _ellipsoid().fwd(start[1], start[0], bearing_deg, distance_m)
    return lat, lon


def places_at(
    start: Place, bearing_deg: np.ndarray, distance_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same for arrays of one shape: their latitudes and longitudes."""
    lat, lon = (np.full(bearing_deg.shape, value) for value in start)
    lon, lat, _ = _ellipsoid().fwd(lon, lat, bearing_deg, distance_m)
    return lat, lon


def drop_m(distance_m: Any) -> Any:
    """How far the ground falls below the viewer's level, with refraction."""
    return distance_m**2 / (2 * SEEMING_RADIUS_M)


def horizon_m(eye_m: float) -> float:
    return float(np.sqrt(2 * SEEMING_RADIUS_M * eye_m))


def hidden_height_m(distance_m: Any, eye_m: float) -> Any:
    """How high above the sea the horizon cuts something, for an eye so far above the sea."""
    return drop_m(np.maximum(distance_m - horizon_m(eye_m), 0))


def seen_at_m(distance_m: Any, bearing_deg: Any, above_eye_m: Any) -> np.ndarray:
    """Where things appear: east, north and up from the camera."""
    east, north = np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))
    return np.stack([distance_m * east, distance_m * north, above_eye_m - drop_m(distance_m)], -1)
