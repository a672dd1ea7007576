"""British National Grid references, such as SE 03717 32174."""

import re
import warnings
from functools import cache
from typing import Any

LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # five by five, from the north-west
_REFERENCE = re.compile(r"([HJNOST][A-HJ-Z])[\s,]*(\d{2,10})(?:[\s,]+(\d{2,5}))?")


def grid_place_deg(text: str) -> tuple[float, float] | None:
    """The latitude and longitude of its square's middle. None if it is no reference."""
    found = _REFERENCE.fullmatch(text.strip().upper())
    digits = found[2] + (found[3] or "") if found else ""
    if not found or len(digits) % 2 or (found[3] and len(found[2]) != len(found[3])):
        return None
    (large_row, large_column), (row, column) = (divmod(LETTERS.index(c), 5) for c in found[1])
    half = len(digits) // 2
    unit_m = 10 ** (5 - half)
    east_m = (5 * (large_column - 2) + column) * 100_000 + int(digits[:half]) * unit_m
    north_m = (19 - 5 * large_row - row) * 100_000 + int(digits[half:]) * unit_m
    lat, lon = _to_degrees().transform(east_m + unit_m // 2, north_m + unit_m // 2)
    return lat, lon


def grid_reference_of(place: tuple[float, float]) -> str:
    """The reference of a place in the grid, to the nearest metre."""
    east_m, north_m = _to_degrees().transform(*place, direction="INVERSE")
    across, east_m = divmod(round(east_m), 100_000)
    up, north_m = divmod(round(north_m), 100_000)
    large = LETTERS[5 * (3 - up // 5) + across // 5 + 2]
    small = LETTERS[5 * (4 - up % 5) + across % 5]
    return f"{large}{small} {east_m:05d} {north_m:05d}"


@cache
def _to_degrees() -> Any:
    """The best datum shift serves the whole grid, since PROJ's own choice has none out at sea."""
    import pyproj

    pyproj.network.set_network_enabled(False)
    with warnings.catch_warnings(action="ignore"):  # that a finer grid could be downloaded
        best = pyproj.transformer.TransformerGroup("EPSG:27700", "EPSG:4326").transformers[0]
    return pyproj.Transformer.from_pipeline(best.definition)
