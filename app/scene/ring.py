"""A flat, banded ring of dust in its own x-y plane."""

from typing import Literal, Self

from pydantic import model_validator

from app.scene.motions import Length
from app.scene.placed import Colour, Placed


class Ring(Placed):
    kind: Literal["ring"]
    inner_radius_m: Length = 0.15
    outer_radius_m: Length = 0.2
    colour: Colour = (235, 205, 160)

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.inner_radius_m >= self.outer_radius_m:
            raise ValueError("inner_radius_m must be less than outer_radius_m")
        return self
