"""A flat, banded ring of dust in its own x-y plane."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from hinter.core import space
from hinter.scene.fields import editable
from hinter.scene.motions import Length
from hinter.scene.scene_object import CIRCLE, Colour, Placed


class Ring(Placed):
    kind: Literal["ring"]
    inner_radius_m: Length = editable(0.15, "Inner radius", "Of its hole.", (0.01, 100), "m")
    outer_radius_m: Length = editable(0.2, "Outer radius", "Of its rim.", (0.01, 100), "m")
    colour: Colour = editable((235, 205, 160), "Colour", "Of its dust.")

    halves: ClassVar[tuple[int, ...]] = (1, -1)
    is_solid: ClassVar[bool] = False
    casts_shadow: ClassVar[bool] = False

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.inner_radius_m >= self.outer_radius_m:
            raise ValueError("inner_radius_m must be less than outer_radius_m")
        return self

    def box_m(self, asset: Any) -> np.ndarray:
        return np.outer((-1, 1), (self.outer_radius_m, self.outer_radius_m, 0))

    def outline_m(self, camera_from_object: np.ndarray, asset: Any) -> np.ndarray:
        return space.moved(CIRCLE * self.outer_radius_m, camera_from_object)
