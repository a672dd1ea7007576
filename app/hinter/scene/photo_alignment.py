"""What a scene keeps about the one picture that it was aligned with."""

from typing import Annotated, Any

from pydantic import Field

from hinter.core.files import LocalPath, Record
from hinter.scene.objects.farm import Latitude, Longitude

Share = Annotated[float, Field(ge=0, le=1)]
Point = tuple[Share, Share]  # across and down the unmirrored frame
MAX_CORRECTIONS = 2000


class Correction(Record):
    """A stroke of the brush. With no radius, a click that fills what is alike around it."""

    sky: bool
    points: tuple[Point, ...] = Field(min_length=1, max_length=5000)
    radius: float | None = Field(None, gt=0, le=0.5)  # a share of the frame's width
    distance_m: float | None = Field(None, gt=0, le=1e6)  # of land. By default, the skyline's


class Landmark(Record):
    point: Point
    place: tuple[Latitude, Longitude]
    height_m: float | None = Field(None, ge=-500, le=10_000)  # above the sea


class PhotoAlignment(Record):
    source: LocalPath | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    corrections: tuple[Correction, ...] = Field((), max_length=MAX_CORRECTIONS)
    landmarks: tuple[Landmark, ...] = Field((), max_length=50)
