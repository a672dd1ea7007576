"""Where and when the picture was taken, the sun then, and where each of those values came from."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

from hinter.core.frame import DEFAULT_FOV_DEG
from hinter.scene import typed
from hinter.scene.settings import Settings
from hinter.scene.shot import Fit
from hinter.sources.tags import Tags
from hinter.windfarm.compass import declination_deg
from hinter.windfarm.earth import Place

GIVEN, FROM_FILE, ASSUMED = "given", "from the file", "assumed"
# How far a direction may be off, by where it came from.
COMPASS_DEG, DOUBTFUL_FIT_DEG, UNCHECKED_FIT_DEG, UNKNOWN_DEG = 5.0, 2.0, 0.3, 180.0


@dataclass(frozen=True)
class Viewpoint:
    place: Place | None
    fov_deg: float
    heading_deg: float | None
    heading_error_deg: float
    taken: datetime | None
    sun_deg: tuple[float, float] | None  # bearing and height
    camera: str
    origins: dict[str, str]  # by setting


def viewpoint_of(settings: Settings, tags: Tags, fit: Fit | None = None) -> Viewpoint:
    camera, light = settings.camera, settings.light
    place = typed.place_deg(camera.viewpoint) if camera.viewpoint else tags.place
    taken = typed.moment(light.time) if light.time else tags.taken
    tagged = {
        "camera.viewpoint": tags.place,
        "camera.fov_deg": tags.fov_deg,
        "camera.heading_deg": tags.direction_deg,
        "camera.ground_m": None,
        "light.time": tags.taken,
    }
    origins = {key: ASSUMED if value is None else FROM_FILE for key, value in tagged.items()}
    origins["camera.ground_m"] = "from the terrain"
    for key in tagged:
        if settings.get(key) not in (None, ""):
            origins[key] = origin_of(key, settings, fit)[0]
    heading_deg = camera.heading_deg
    heading_error_deg = UNKNOWN_DEG
    if heading_deg is not None:
        heading_error_deg = origin_of("camera.heading_deg", settings, fit)[1]
    elif tags.direction_deg is not None:
        heading_deg, compass = _by_compass(tags.direction_deg, tags, place)
        heading_error_deg = COMPASS_DEG
        origins["camera.heading_deg"] = f"from the file's {compass}: only a first guess"
    if origins["camera.fov_deg"] == FROM_FILE and tags.fov_doubt:
        origins["camera.fov_deg"] += f", {tags.fov_doubt}"
    if taken and place and not taken.tzinfo:
        taken = taken.replace(tzinfo=timezone(timedelta(hours=round(place[1] / 15))))
        origins["light.time"] += ", with its zone assumed from the longitude"
    return Viewpoint(
        place=place,
        fov_deg=camera.fov_deg or tags.fov_deg or DEFAULT_FOV_DEG,
        heading_deg=heading_deg,
        heading_error_deg=heading_error_deg,
        taken=taken,
        sun_deg=sun_deg(place, taken) if place and taken else None,
        camera=tags.camera,
        origins=origins,
    )


def origin_of(key: str, settings: Settings, fit: Fit | None) -> tuple[str, float]:
    """Says whether a setting's value was typed or fitted, and how many degrees it may be off."""
    if not fit or fit.settings.get(key) != settings.get(key):
        return GIVEN, 0.0
    fitted = "fitted to the terrain" if fit.to == "terrain" else "fitted to landmarks"
    if key == "camera.ground_m":
        return fitted, 0.0
    if fit.residual_deg is None:
        return f"{fitted}, unchecked", UNCHECKED_FIT_DEG
    if not fit.sure:
        return f"{fitted}, doubtfully", max(fit.residual_deg, DOUBTFUL_FIT_DEG)
    return f"{fitted}, to {fit.residual_deg:.2f}°", fit.residual_deg


def _by_compass(direction_deg: float, tags: Tags, place: Place | None) -> tuple[float, str]:
    """Gives the heading from true north, and what kind of compass said so."""
    if not tags.magnetic:
        return direction_deg, "compass"
    if not place:
        return direction_deg, "magnetic compass, uncorrected"
    east_deg = declination_deg(place, tags.taken or datetime.now(UTC))
    when = "" if tags.taken else " for today"
    corrected = f"magnetic compass, corrected by {east_deg:+.1f}°{when}"
    return (direction_deg + east_deg) % 360, corrected


def sun_deg(place: Place, when: datetime) -> tuple[float, float]:
    from astral import Observer, sun

    # In UTC, since astral takes a date's day from its own zone.
    observer, when = Observer(*place), when.astimezone(UTC)
    return sun.azimuth(observer, when), sun.elevation(observer, when)
