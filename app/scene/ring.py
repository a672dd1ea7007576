"""A flat, banded ring of dust in its own x-y plane."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from app.scene.placed import Length, Placed

Level = Annotated[int, Field(ge=0, le=255)]


class Ring(Placed):
    kind: Literal["ring"]
    inner_radius_m: Length = 0.15
    outer_radius_m: Length = 0.2
    colour: tuple[Level, Level, Level] = (235, 205, 160)

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.inner_radius_m >= self.outer_radius_m:
            raise ValueError("inner_radius_m must be less than outer_radius_m")
        return self
