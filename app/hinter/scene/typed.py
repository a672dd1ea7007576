"""Places, times and sectors as people type them. Each reader raises ValueError with the cause."""

import re
from datetime import datetime
from urllib.parse import unquote_plus

from dateutil import parser

from hinter.scene.grid_reference import grid_place_deg

_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_ANGLE = re.compile(
    rf"(?P<before>[NSEWO])?\s*(?P<sign>[-+−–])?\s*(?P<degrees>{_NUMBER})\s*(?:°|º|deg|:|\s)?\s*"
    rf"(?:(?<![\d.,])(?P<minutes>{_NUMBER})\s*(?:['′’]|:|\s)?\s*)?"
    rf"(?:(?<![\d.,])(?P<seconds>{_NUMBER})\s*(?:\"|″|”|''|′′)?\s*)?(?P<after>[NSEWO])?",
    re.IGNORECASE,
)
MAX_TEXT, MAX_LINK = 100, 4000
# A pin comes before the middle of the map. Each {0} is a number: the latitude, then the longitude.
_IN_LINKS = (
    "!3d{0}!4d{0}",
    "mlat={0}&mlon={0}",
    r"[?&](?:q|query|ll|coordinate|destination)=(?:loc:)?{0},\s*{0}",
    r"(?:geo:|/place/|/search/){0},\s*{0}",
    "@{0},{0}",
    r"#(?:map=)?[\d.]+/{0}/{0}",
    "[?&]cp={0}~{0}",
    "[?&]lat={0}&(?:lon|lng)={0}",
)
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # from full-width forms


def angle_deg(text: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds, with a sign or a compass letter."""
    found = _ANGLE.fullmatch(text.strip().translate(NARROW)) if len(text) < MAX_TEXT else None
    if not found:
        raise ValueError(f"{text[:MAX_TEXT]!r} is not an angle")
    whole, minutes, seconds = (
        float((found[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    side = (found["before"] or found["after"] or "").upper()
    if max(minutes, seconds) >= 60 and seconds != 60:
        raise ValueError(f"{text!r} has over 60 minutes or seconds")
    if side == "O":  # Ost and oost are east; ouest and oeste are west
        raise ValueError(f"the O in {text!r} could mean east or west: write E or W")
    negative = side in ("S", "W") or (found["sign"] or "+") != "+"
    return (whole + minutes / 60 + seconds / 3600) * (-1 if negative else 1)


def place_deg(text: str) -> tuple[float, float]:
    """Latitude and longitude, in that order unless compass letters say otherwise.

    It may also be a British grid reference, or a map's link.
    """
    if place := grid_place_deg(text[:MAX_TEXT]):
        return place
    if re.match(r"\s*(https?://|www\.|geo:)", text, re.IGNORECASE):
        text = _from_link(text)
    text = text.strip().strip("()[]")[:MAX_TEXT]
    for between in (";", r",\s+", r"(?<=[NSEWnsew])\s+(?=\d)", r"\s+(?=[NSEW]\s*\d)", ",", r"\s+"):
        parts = [part.strip(" ,") for part in re.split(between, text)]
        if len(parts) == 2 and all(re.search(r"\d", part) for part in parts):
            break
    else:
        raise ValueError("it must be LAT,LON, such as 57.5,-3.1")
    if re.search("[EW]", parts[0].upper().replace("DEG", "")):
        parts.reverse()
    lat, lon = map(angle_deg, parts)
    if abs(lat) > 90 or abs(lon) > 180:
        swapped = (
            ": is it swapped with the longitude?" if abs(lon) <= 90 and abs(lat) <= 180 else ""
        )
        raise ValueError(f"{lat:g}, {lon:g} is no latitude and longitude{swapped}")
    return lat, lon


def _from_link(link: str) -> str:
    """Only its text is read: nothing is fetched."""
    for pattern in _IN_LINKS:
        if found := re.search(pattern.format(r"(-?\d+(?:\.\d+)?)"), unquote_plus(link[:MAX_LINK])):
            return f"{found[1]}, {found[2]}"
    raise ValueError("the link holds no coordinates: open it, and copy the longer address")


def moment(text: str) -> datetime:
    """A date and time, with or without a zone."""
    text = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text.strip())  # as EXIF writes it
    text = re.sub(
        r"\b(UTC|GMT)\s*(?=[-+])", "", text, flags=re.IGNORECASE
    )  # dateutil inverts these
    year_first, dotted = bool(re.match(r"\d{4}", text)), bool(re.match(r"\d+\.\d+\.", text))
    orders = [False] if year_first else [True] if dotted else [False, True]
    fillings = (datetime(2000, 1, 1), datetime(2004, 3, 2, 1))
    try:
        readings = {
            parser.parse(text, default=filling, dayfirst=order, tzinfos=_zone)
            for order in orders
            for filling in fillings
        }
    except OverflowError as error:
        raise ValueError("it is no date") from error
    if len(readings) > 1:
        raise ValueError(
            "it is incomplete, or day and month could be swapped: write 2026-06-21 18:30"
        )
    found = readings.pop()
    if not 1900 <= found.year <= 2200:
        raise ValueError("its year must be from 1900 to 2200")
    found.utcoffset()  # which refuses one of a day or more
    return found


def _zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError(f"{name} names several zones: write an offset, such as +01:00")
    return offset_s


def sectors(text: str) -> list[tuple[float, float, float]]:
    """From, to and metres, out of `40-75: 8 km; 350-10: 3000`."""
    found = []
    for part in filter(str.strip, re.split(r";|,(?=\s*[\d.]+\s*°?\s*[-–])", text)):
        match = re.fullmatch(
            rf"({_NUMBER})°?[-–]({_NUMBER})°?[:=]({_NUMBER})(k?m)?", "".join(part.lower().split())
        )
        if not match or re.fullmatch(r"\d+,\d{3}", match[3]):
            raise ValueError(f"{part.strip()!r} must be FROM-TO:METRES, such as 40-75:8000")
        start, end, far = (float(number.replace(",", ".")) for number in match.groups()[:3])
        if max(start, end) > 360 or not 0 < far <= 1e6:
            raise ValueError(f"{part.strip()!r} needs bearings up to 360, and a distance")
        found.append((start, end, far * (1000 if match[4] == "km" else 1)))
    return found
