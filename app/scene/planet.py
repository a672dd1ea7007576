"""A sphere with a generated surface, spinning about its z axis."""

from typing import Literal

from app.scene.motions import Length
from app.scene.placed import Placed

Surface = Literal["ocean", "gas", "desert", "ice", "moon"]


class Planet(Placed):
    kind: Literal["planet"]
    radius_m: Length = 0.05
    surface: Surface = "ocean"
    day_s: Length = 12.0
    in_the_sky: bool = (
        False  # beyond the air: it adds its light to the sky's, as the real moon does
    )
