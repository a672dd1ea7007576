"""Where and when the picture was taken, the sun then, and where each of those values came from."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from hinter.core.frame import DEFAULT_FOV_DEG
from hinter.scene import typed
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags
from hinter.windfarm.earth import Place

GIVEN, FROM_FILE, ASSUMED = "given", "from the file", "assumed"


@dataclass(frozen=True)
class Viewpoint:
    place: Place | None
    fov_deg: float
    heading_deg: float | None
    taken: datetime | None
    sun_deg: tuple[float, float] | None  # bearing and height
    camera: str
    origins: dict[str, str]  # by setting


def viewpoint_of(settings: Settings, tags: Tags) -> Viewpoint:
    camera, light = settings.camera, settings.light
    place = typed.place_deg(camera.viewpoint) if camera.viewpoint else tags.place
    taken = typed.moment(light.time) if light.time else tags.taken
    tagged = {
        "camera.viewpoint": tags.place,
        "camera.fov_deg": tags.fov_deg,
        "camera.heading_deg": tags.direction_deg,
        "light.time": tags.taken,
    }
    origins = {
        key: GIVEN if settings.get(key) not in (None, "") else FROM_FILE if value else ASSUMED
        for key, value in tagged.items()
    }
    if origins["camera.heading_deg"] == FROM_FILE:
        compass = "magnetic compass, uncorrected" if tags.magnetic else "compass"
        origins["camera.heading_deg"] = f"from the file's {compass}: only a first guess"
    if origins["camera.fov_deg"] == FROM_FILE and tags.fov_doubt:
        origins["camera.fov_deg"] += f", {tags.fov_doubt}"
    if taken and place and not taken.tzinfo:
        taken = taken.replace(tzinfo=timezone(timedelta(hours=round(place[1] / 15))))
        origins["light.time"] += ", with its zone assumed from the longitude"
    return Viewpoint(
        place,
        camera.fov_deg or tags.fov_deg or DEFAULT_FOV_DEG,
        tags.direction_deg if camera.heading_deg is None else camera.heading_deg,
        taken,
        sun_deg(place, taken) if place and taken else None,
        tags.camera,
        origins,
    )


def sun_deg(place: Place, when: datetime) -> tuple[float, float]:
    from astral import Observer, sun

    # In UTC, since astral takes a date's day from its own zone.
    observer, when = Observer(*place), when.astimezone(timezone(timedelta(0)))
    return sun.azimuth(observer, when), sun.elevation(observer, when)
