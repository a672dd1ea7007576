"""What every object has: an id, an anchor, a transform, and the layers that hide it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from app import space
from app.files import Record

AnchorName = Literal["screen", "world", "head", "left_hand", "right_hand", "marker"]
Hider = Literal["sky", "person", "depth"]
Length = Annotated[float, Field(gt=0, le=1e9)]
Offset = Annotated[float, Field(ge=-1e9, le=1e9)]


class Orbit(Record):
    """A circle around the object's position, in a plane turned by heading, pitch and roll."""

    radius_m: Length
    period_s: Length
    phase_deg: float = 0.0
    plane_deg: tuple[float, float, float] = (0, 0, 0)

    def offset_m(self, time_s: float) -> np.ndarray:
        along_deg = self.phase_deg + 360 * time_s / self.period_s
        return space.rotation(*self.plane_deg) @ space.rotation(-along_deg)[:, 1] * self.radius_m


class Placed(Record):
    id: str
    anchor: AnchorName = "world"
    position_m: tuple[Offset, Offset, Offset] = (0, 0, 0)
    rotation_deg: tuple[float, float, float] = (0, 0, 0)  # heading, pitch, roll
    scale: Length = 1.0
    hidden_by: tuple[Hider, ...] = ("sky", "person")
    orbit: Orbit | None = None

    def anchor_from_object(self, time_s: float) -> np.ndarray:
        position_m = np.array(self.position_m, float)
        if self.orbit:
            position_m += self.orbit.offset_m(time_s)
        return space.pose(space.rotation(*self.rotation_deg) * self.scale, position_m)
