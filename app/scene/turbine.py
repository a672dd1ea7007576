"""A three-bladed wind turbine. It stands on its origin, and its rotor faces along +y."""

import math
from typing import Literal

from pydantic import Field

from app.scene.placed import Length, Placed

TIP_SPEED_M_S = 85.0  # between the NREL 5 MW's 80 and the IEA 15 MW's 95


class Turbine(Placed):
    kind: Literal["turbine"]
    hub_height_m: Length = 110.0
    rotor_diameter_m: Length = 140.0
    rpm: float | None = Field(None, ge=0, le=1000)
    phase_deg: float = 0.0

    def rotor_angle_deg(self, time_s: float) -> float:
        """Clockwise as seen from upwind, with one blade up at 0."""
        rated_rpm = TIP_SPEED_M_S * 60 / (math.pi * self.rotor_diameter_m)
        return (self.phase_deg + 6 * time_s * (rated_rpm if self.rpm is None else self.rpm)) % 360
