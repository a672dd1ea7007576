"""A three-bladed wind turbine. It stands on its origin, and its rotor faces along +y."""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from hinter.core import space
from hinter.scene.fields import editable
from hinter.scene.motions import Length
from hinter.scene.scene_object import UPRIGHT_CIRCLE, Placed

TIP_SPEED_M_S = 85.0  # between the NREL 5 MW's 80 and the IEA 15 MW's 95
USUAL_HEIGHT = 1.3  # to the tip, in rotor diameters


class Turbine(Placed):
    kind: Literal["turbine"]
    hub_height_m: Length = editable(110.0, "Hub height", "Above its foot.", (5, 500), "m")
    rotor_diameter_m: Length = editable(140.0, "Rotor diameter", "From tip to tip.", (2, 500), "m")
    rpm: Annotated[float, Field(ge=0, le=1000)] | None = editable(
        None, "Speed", "Auto is a tip speed of 85 m/s.", (0, 60), "rpm", unset=("Auto", 12)
    )
    phase_deg: float = 0.0

    lit_by_picture: ClassVar[bool] = False  # the sky behind it lights it
    is_solid: ClassVar[bool] = False  # its blades are mostly less than a pixel wide

    def box_m(self, asset: Any) -> np.ndarray:
        radius_m = self.rotor_diameter_m / 2
        top_m = self.hub_height_m + radius_m
        return np.array([(-radius_m, -radius_m / 8, 0), (radius_m, radius_m / 8, top_m)])

    def outline_m(self, camera_from_object: np.ndarray, asset: Any) -> np.ndarray:
        rotor_m = UPRIGHT_CIRCLE * self.rotor_diameter_m / 2 + (0, 0, self.hub_height_m)
        return space.moved(np.vstack([rotor_m, (0, 0, 0)]), camera_from_object)

    def footprint_m(self, asset: Any) -> np.ndarray:
        """Only its tower touches the ground."""
        return np.array([1, 1, 0]) * self.rotor_diameter_m / 12

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        return {"scale": size_m / (USUAL_HEIGHT * self.rotor_diameter_m)}

    def rotor_angle_deg(self, time_s: float) -> float:
        """Clockwise as seen from upwind, with one blade up at 0."""
        rpm = rated_rpm(self.rotor_diameter_m) if self.rpm is None else self.rpm
        return (self.phase_deg + 6 * time_s * rpm) % 360


def rated_rpm(rotor_diameter_m: Any) -> Any:
    """Of one diameter, or of an array."""
    return TIP_SPEED_M_S * 60 / (math.pi * rotor_diameter_m)
