"""A sphere with a generated surface, spinning about its z axis."""

from typing import Any, ClassVar, Literal

import numpy as np

from hinter.scene.fields import editable
from hinter.scene.motions import Length
from hinter.scene.scene_object import UPRIGHT_CIRCLE, Placed, PlacementStyle

Surface = Literal["ocean", "gas", "desert", "ice", "moon"]


class Planet(Placed):
    kind: Literal["planet"]
    radius_m: Length = 0.05
    surface: Surface = editable("ocean", "Surface", "What covers it.")
    day_s: Length = editable(12.0, "Day", "How long it takes to turn once.", (0.5, 600), "s")
    in_the_sky: bool = editable(
        False, "In the sky", "Beyond the air, it adds its light to the sky's, as the moon does."
    )

    ready_made: ClassVar[dict[str, Any]] = {}
    needs_asset: ClassVar[bool] = True
    placement: ClassVar[PlacementStyle] = PlacementStyle(centred=True, takes_a_spot=True)

    def box_m(self, asset: Any) -> np.ndarray:
        return np.outer((-1, 1), np.full(3, self.radius_m))

    def outline_m(self, camera_from_object: np.ndarray, asset: Any) -> np.ndarray:
        scale = np.linalg.norm(camera_from_object[:3, 0])
        return camera_from_object[:3, 3] + UPRIGHT_CIRCLE * self.radius_m * scale

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        """A ball looks larger than a model of the same width."""
        return {"radius_m": size_m / 3}
