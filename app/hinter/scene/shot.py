"""What a scene keeps about one source: its lens, alignment and scale, and what is marked in it."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from hinter.core.files import Record, refuse_remote
from hinter.scene.picks import Pick, checked_picks

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Share = Annotated[float, Field(ge=0, le=1)]
Point = tuple[Share, Share]  # across and down the unmirrored frame
MAX_CORRECTIONS = 2000
ANY_SOURCE = ""
STREAM = "stream"  # stands for every stream, since an address may hold a password


def is_file_name(source: str) -> bool:
    """Whether a shot's source is a file or a folder, and not a demo, a camera or a stream."""
    return not re.fullmatch(rf"|demo|demo-walk|[0-9]{{1,3}}|{STREAM}", source)


def shot_source(name: str) -> str:
    """Returns a value of the setting `source.name` as a shot keeps it."""
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", name):
        return STREAM
    return os.path.abspath(name) if is_file_name(name) else name  # noqa: PTH100 (it drops "..")


def is_same_source(kept: str, name: str) -> bool:
    """Whether `name` opens the source that a scene has kept. If that is gone, its name will do."""
    source = shot_source(name)
    if kept == source:
        return True
    if not (is_file_name(kept) and is_file_name(source)):
        return False
    with suppress(OSError, ValueError):
        return Path(kept).samefile(source)
    return not os.path.exists(kept) and Path(kept).name == Path(source).name  # noqa: PTH110


def _from_the_file(source: str, about: ValidationInfo) -> str:
    if about.context and is_file_name(source):
        return os.path.normpath(about.context["folder"] / refuse_remote(source))
    return shot_source(source)


SourceName = Annotated[
    str,
    BeforeValidator(lambda source: str(source) if isinstance(source, Path) else source),
    AfterValidator(_from_the_file),
]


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


class Fit(Record):
    """How the camera's settings were found. It speaks for those that still have its values."""

    to: Literal["terrain", "landmarks"]
    settings: dict[str, float]
    residual_deg: float | None = Field(None, ge=0)  # None if nothing was left over to check it by
    sure: bool = True


class Shot(Record):
    """With no source, it holds for every source that has no shot of its own."""

    source: SourceName = ANY_SOURCE
    # Those whose home is the shot. While its source is open, `Settings` has the newer values.
    settings: dict[str, Any] = Field(default_factory=dict)
    corrections: tuple[Correction, ...] = Field((), max_length=MAX_CORRECTIONS)
    landmarks: tuple[Landmark, ...] = Field((), max_length=50)
    fit: Fit | None = None
    picks: Annotated[tuple[Pick, ...], AfterValidator(checked_picks)] = ()

    def pick(self, name: str) -> Pick | None:
        return next((pick for pick in self.picks if pick.name == name), None)

    @property
    def file(self) -> Path | None:
        """The file or folder that it was made on, if it was made on one."""
        return Path(self.source) if is_file_name(self.source) else None
