"""Ways for an object to move. Each is a function of the source's time, and they add up."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hinter.core import space
from hinter.core.files import Record
from hinter.scene.fields import editable

Length = Annotated[float, Field(gt=0, le=1e9)]
Offset = Annotated[float, Field(ge=-1e9, le=1e9)]
Period = Annotated[float, Field(ge=1e-3, le=1e9)]
REACH_M = (0.01, 50_000)


def _period(default_s: Any) -> Any:
    return editable(default_s, "Period", "How long one round takes.", (0.5, 600), "s")


class Orbit(Record):
    """A circle around the object's position, in a plane turned by heading, pitch and roll."""

    radius_m: Length = editable(..., "Radius", "Of its circle.", REACH_M, "m")
    period_s: Length = _period(...)
    phase_deg: float = 0.0
    plane_deg: tuple[float, float, float] = (0, 0, 0)

    def offset_m(self, time_s: float) -> np.ndarray:
        along_deg = self.phase_deg + 360 * math.fmod(time_s, self.period_s) / self.period_s
        return space.rotation(*self.plane_deg) @ space.rotation(-along_deg)[:, 1] * self.radius_m


class Bob(Record):
    """Up and down, by so much to each side of the position."""

    height_m: Length = editable(..., "Height", "Above and below its place.", REACH_M, "m")
    period_s: Period = _period(4.0)

    def offset_m(self, time_s: float) -> np.ndarray:
        return np.array([0, 0, self.height_m * math.sin(2 * math.pi * time_s / self.period_s)])


class FlyBy(Record):
    """A straight path with the position at its middle. At its end, it starts again."""

    path_m: tuple[Offset, Offset, Offset] = editable(
        ..., "Length", "Of its path.", REACH_M, "m", widget="length"
    )
    period_s: Period = _period(20.0)
    start: float = Field(0.5, ge=0, le=1)  # how far along it is at time 0

    def offset_m(self, time_s: float) -> np.ndarray:
        return np.multiply(self.path_m, (self.start + time_s / self.period_s) % 1 - 0.5)


class Spin(Record):
    """About the object's own z axis."""

    period_s: Period = _period(8.0)

    def turn(self, time_s: float) -> np.ndarray:
        return space.rotation(-360 * time_s / self.period_s)
