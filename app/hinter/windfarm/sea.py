"""Tells a sea bed from dry land below the sea's level, which terrain files do not."""

import math

import numpy as np

from hinter.scene.settings import FarmSettings
from hinter.windfarm.earth import Place

DEEPEST_POLDER_M = -8.0
# The basins with dry land that is deeper, roughly: south, north, west and east.
DEPRESSIONS_DEG = {
    "Jordan Rift": (30.4, 33.1, 35.1, 35.8),
    "Caspian": (36.4, 50.0, 45.0, 58.5),
    "Qattara, Siwa and Faiyum": (28.3, 30.6, 24.3, 31.1),
    "Afar": (11.4, 14.8, 39.9, 42.5),
    "Turpan": (42.3, 43.1, 88.4, 90.1),
    "Chotts": (33.7, 34.7, 5.7, 8.2),
    "Salton Trough": (32.3, 33.9, -116.4, -115.2),
    "Death Valley": (35.8, 36.8, -117.3, -116.5),
    "Enriquillo": (18.3, 18.7, -71.9, -71.3),
    "San Julián": (-49.8, -49.3, -68.8, -68.0),
    "Lake Eyre": (-29.6, -27.7, 136.6, 138.0),
}


def sea_below_m(wanted: FarmSettings, place: Place, own_ground_m: float = math.nan) -> float:
    """Terrain that is lower than this lies under water. The ground at the eye is never wet."""
    if wanted.below_sea_level != "auto":
        return 0.0 if wanted.below_sea_level == "sea" else -math.inf
    lat, lon = place
    in_a_depression = any(
        south < lat < north and west < lon < east
        for south, north, west, east in DEPRESSIONS_DEG.values()
    )
    if wanted.ground_m == 0 and not own_ground_m < 0:  # which is how a farm is put offshore
        return 0.0
    if in_a_depression or own_ground_m < DEEPEST_POLDER_M:
        return -math.inf
    return DEEPEST_POLDER_M


def afloat(grounds_m: np.ndarray, sea_below_m: float) -> np.ndarray:
    """Which of a farm's turbines stand in water. If one does, so do those on its shoals."""
    return (grounds_m < 0) & (grounds_m < sea_below_m).any()
