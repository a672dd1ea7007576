"""What a photo's EXIF or a video's tags say of where, when and how, as far as it is credible."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from PIL.ExifTags import GPS, Base

from hinter.core.frame import Intrinsics
from hinter.scene.typed import moment

T = TypeVar("T")
FILM_DIAGONAL_MM = 43.27
CREDIBLE_FOV_DEG = (1, 130)
CREDIBLE_SENSOR_MM = (3, 70)  # diagonals, from a phone's to medium format
UNITS_MM = {2: 25.4, 3: 10.0, 4: 1.0}
COUNT_THEIR_ZOOM = ("apple",)  # in the 35 mm focal length
CROP_FACTORS = (1.0, 1.5, 1.6, 2.0, 2.7)  # full frame, APS-C, Four Thirds and one inch
FIRST_YEAR = 1990  # clocks that were never set say 1904, 1970 or 1980


@dataclass(frozen=True)
class Tags:
    fov_deg: float | None = None  # horizontal, of the upright picture
    place: tuple[float, float] | None = None
    direction_deg: float | None = None
    magnetic: bool = False
    taken: datetime | None = None  # without a zone, if the file gives none
    camera: str = ""
    panorama: Intrinsics | None = None
    fov_doubt: str = ""  # why the field of view may be wrong


def _credible(read: Callable[[], T]) -> T | None:
    """Tags are often absent, empty, or of another type than the standard's."""
    try:
        return read()
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError):
        return None


def photo_tags(
    main: Mapping[int, Any],
    exif: Mapping[int, Any],
    gps: Mapping[int, Any],
    size: tuple[int, int],
    xmp: bytes = b"",
) -> Tags:
    def degrees(key: int, reference: int) -> float:
        whole, minutes, seconds = map(float, gps[key])
        return (whole + minutes / 60 + seconds / 3600) * (-1 if gps[reference][0] in "SWsw" else 1)

    def by_satellite() -> datetime:
        hours, minutes, seconds = map(float, gps[GPS.GPSTimeStamp])
        day = _when(f"{gps[GPS.GPSDateStamp]} 00:00Z")
        return day + timedelta(hours=hours, minutes=minutes, seconds=int(seconds))

    place = _credible(
        lambda: _place(
            degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef),
            degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef),
        )
    )
    direction_deg = _credible(lambda: float(gps[GPS.GPSImgDirection]))
    clock = _credible(lambda: _when(exif[Base.DateTimeOriginal]))
    zoned = _credible(lambda: _when(f"{clock}{exif[Base.OffsetTimeOriginal]}"))
    panorama = _credible(lambda: _panorama(xmp))
    zoom, fov_doubt = _credible(lambda: _digital_zoom(exif, str(main.get(Base.Make)))) or (1, "")
    return Tags(
        fov_deg=panorama.fov_deg if panorama else _credible(lambda: _fov_deg(exif, size, zoom)),
        panorama=panorama,
        fov_doubt=fov_doubt,
        place=None if gps.get(GPS.GPSStatus) == "V" else place,  # void: the receiver had no fix
        # A camera with no compass writes 0.
        direction_deg=direction_deg if direction_deg and 0 < direction_deg <= 360 else None,
        magnetic=gps.get(GPS.GPSImgDirectionRef) == "M",
        taken=zoned or _credible(by_satellite) or clock,
        camera=_camera(main.get(Base.Make, ""), main.get(Base.Model, "")),
    )


def video_tags(metadata: Mapping[str, str]) -> Tags:
    tags = {
        key.removeprefix("com.apple.quicktime.").lower(): text for key, text in metadata.items()
    }
    where = tags.get("location.iso6709") or tags.get("location", "")
    numbers = re.findall(r"[-+]\d+(?:\.\d+)?", where)[:2]
    when = tags.get("creationdate") or tags.get("creation_time", "")
    return Tags(
        place=_credible(lambda: _place(*map(float, numbers))),
        taken=_credible(lambda: _when(when)),
        camera=_camera(tags.get("make", ""), tags.get("model", "")),
    )


def _panorama(xmp: bytes) -> Intrinsics | None:
    """By the Photo Sphere tags, which may be attributes or elements."""
    pairs = re.findall(
        r"GPano:(\w+)\s*(?:=\s*[\"']|>)\s*([^\"'<\s]+)", xmp.decode(errors="replace")
    )
    said = dict(pairs)
    if said["ProjectionType"].lower() != "equirectangular":
        return None
    width, height = (float(said[f"CroppedAreaImage{side}Pixels"]) for side in ("Width", "Height"))
    whole = float(said["FullPanoWidthPixels"])
    above = float(said.get("FullPanoHeightPixels", whole / 2)) / 2 - float(
        said["CroppedAreaTopPixels"]
    )
    is_credible = 0 < width <= whole and abs(above / height) < 10
    return Intrinsics(360 * width / whole, (0.5, above / height), True) if is_credible else None


def _digital_zoom(exif: Mapping[int, Any], make: str) -> tuple[float, str]:
    """The zoom that the focal lengths leave out, and a doubt if that cannot be told."""
    zoom = float(exif.get(Base.DigitalZoomRatio, 1))
    if not zoom > 1.02 or make.lower().startswith(COUNT_THEIR_ZOOM):
        return 1, ""
    if not (equivalent_mm := exif.get(Base.FocalLengthIn35mmFilm)):
        return zoom, ""
    focal_mm = float(exif.get(Base.FocalLength, 0))
    # A sensor has a usual size. If the lengths give one by themselves, the zoom is not in them.
    if focal_mm and any(abs(equivalent_mm / focal_mm / crop - 1) < 0.03 for crop in CROP_FACTORS):
        if not any(abs(equivalent_mm / focal_mm / zoom / crop - 1) < 0.03 for crop in CROP_FACTORS):
            return zoom, ""
        return zoom, f"taking its {zoom:.3g}× digital zoom to come on top, which it does not say"
    return 1, f"taking its {zoom:.3g}× digital zoom to be counted in, which it does not say"


def _fov_deg(exif: Mapping[int, Any], size: tuple[int, int], zoom: float) -> float | None:
    if focal_mm := exif.get(Base.FocalLengthIn35mmFilm):
        diagonal_mm = FILM_DIAGONAL_MM
    else:
        focal_mm = exif[Base.FocalLength]
        diagonal_px = math.hypot(exif[Base.ExifImageWidth], exif[Base.ExifImageHeight])
        unit_mm = UNITS_MM[exif.get(Base.FocalPlaneResolutionUnit, 2)]
        diagonal_mm = diagonal_px / float(exif[Base.FocalPlaneXResolution]) * unit_mm
        if not CREDIBLE_SENSOR_MM[0] < diagonal_mm < CREDIBLE_SENSOR_MM[1]:
            return None
    width_mm = diagonal_mm * size[0] / math.hypot(*size)
    fov_deg = math.degrees(2 * math.atan(width_mm / 2 / float(focal_mm) / zoom))
    return fov_deg if CREDIBLE_FOV_DEG[0] <= fov_deg <= CREDIBLE_FOV_DEG[1] else None


def _place(lat: float, lon: float) -> tuple[float, float] | None:
    return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon) else None


def _when(text: str) -> datetime:
    found = moment(text.strip("\0 "))
    if not FIRST_YEAR <= found.year <= datetime.now(UTC).year + 1:
        raise ValueError("the clock was not set")
    return found


def _camera(make: object, model: object) -> str:
    make, model = (" ".join(str(name).replace("\0", " ").split())[:60] for name in (make, model))
    return model if model.lower().startswith(make.lower()[:5]) else f"{make} {model}".strip()
