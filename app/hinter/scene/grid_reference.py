"""British National Grid references, such as SE 03717 32174."""

import re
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


@cache
def _to_degrees() -> Any:
    import pyproj

    pyproj.network.set_network_enabled(False)
    return pyproj.Transformer.from_crs("EPSG:27700", "EPSG:4326")
