"""A three-bladed wind turbine. It stands on its origin, and its rotor faces along +y."""

import math
from typing import Any, Literal

from pydantic import Field

from app.scene.motions import Length
from app.scene.placed import Placed

TIP_SPEED_M_S = 85.0  # between the NREL 5 MW's 80 and the IEA 15 MW's 95


class Turbine(Placed):
    kind: Literal["turbine"]
    hub_height_m: Length = 110.0
    rotor_diameter_m: Length = 140.0
    rpm: float | None = Field(None, ge=0, le=1000)
    phase_deg: float = 0.0

    def rotor_angle_deg(self, time_s: float) -> float:
        """Clockwise as seen from upwind, with one blade up at 0."""
        rpm = rated_rpm(self.rotor_diameter_m) if self.rpm is None else self.rpm
        return (self.phase_deg + 6 * time_s * rpm) % 360


def rated_rpm(rotor_diameter_m: Any) -> Any:
    """Of one diameter, or of an array."""
    return TIP_SPEED_M_S * 60 / (math.pi * rotor_diameter_m)
