"""A real wind farm: a layout file, how to read it, and what the user changed on the plan."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from hinter.core.files import LocalPath, Record
from hinter.scene.scene_object import SceneObject
from hinter.scene.shot import Latitude, Longitude

Role = Literal[
    "name", "latitude", "longitude", "easting", "northing", "position",
    "hub_height", "rotor_diameter", "tip_height", "ground", "status",
]  # fmt: skip
Status = Literal["built", "consented", "proposed"]
MAX_SIZE_M = 500.0
GROUND_LIMITS_M = (-450.0, 9000.0)
Size = Annotated[float, Field(gt=0, le=MAX_SIZE_M)]
Ground = Annotated[float, Field(ge=GROUND_LIMITS_M[0], le=GROUND_LIMITS_M[1])]


class Listed(Record):
    """A turbine as its layout had it, by which it is found again when the rows change."""

    name: str = ""
    place: tuple[Latitude, Longitude]


class Site(Record):
    """A turbine that the user placed. With `row`, what is given replaces that row's values."""

    row: int | None = Field(None, ge=1)
    listed: Listed | None = None
    name: str | None = None
    place: tuple[Latitude, Longitude] | None = None
    hub_height_m: Size | None = None
    rotor_diameter_m: Size | None = None
    ground_m: Ground | None = None
    removed: bool = False


class Farm(SceneObject):
    kind: Literal["farm"]
    anchor: ClassVar[Literal["world"]] = "world"
    file: LocalPath | None = None
    status: Status = "proposed"  # for rows that lack it
    hub_height_m: Size | None = None  # for rows that lack it, in place of the settings'
    rotor_diameter_m: Size | None = None
    crs: str = ""
    layer: str = ""  # of a GeoPackage or a ZIP, or a workbook's sheet
    columns: dict[Role, str] = Field(default_factory=dict)  # by heading or number; "" for none
    sites: tuple[Site, ...] = Field((), max_length=5000)

    needs_asset: ClassVar[bool] = True  # its survey
    lit_by_picture: ClassVar[bool] = False  # the sky behind it lights it
    is_solid: ClassVar[bool] = False

    def can_draw(self, asset: Any) -> bool:
        return asset is not None and len(asset.drawn) > 0

    def distance_m(self, camera_from_object: np.ndarray, asset: Any) -> float:
        """Of the nearest turbine."""
        return float(asset.distance_m[asset.drawn[-1]])

    def outline_m(self, camera_from_object: np.ndarray, asset: Any) -> None:
        """It is edited on its plan."""

    def probes_m(self, asset: Any) -> np.ndarray:
        """Low on each tower, and at each tip."""
        tips_m = asset.tips_m[asset.drawn]
        return np.vstack([asset.points_m(asset.drawn, tips_m * share) for share in (0.3, 1)])
