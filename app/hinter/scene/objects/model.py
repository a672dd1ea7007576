"""Objects made of triangles. Their front faces -y, toward a camera that looks along +y."""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from hinter.core.files import LocalPath
from hinter.scene.fields import editable
from hinter.scene.motions import Length
from hinter.scene.scene_object import Colour, Placed, PlacementStyle


class MeshObject(Placed):
    size_m: Length = 1.0  # of its longest side, whatever units its file is in
    standing: bool = False  # its origin is under it, rather than in its middle

    needs_asset: ClassVar[bool] = True
    # A corner shows a shape best.
    placement: ClassVar[PlacementStyle] = PlacementStyle(
        spins=True, takes_a_spot=True, heading_deg=25
    )

    def box_m(self, asset: Any) -> np.ndarray:
        return asset.box_m

    def fitted(self, size_m: float, standing: bool) -> dict[str, Any]:
        return {"size_m": size_m, "standing": standing}


class Model(MeshObject):
    kind: Literal["model"]
    file: LocalPath
    # A clip's name; "" for none; by default, the first.
    animation: str | None = editable(None, "Animation", "The file's own.", widget="animation")


class Balloon(MeshObject):
    kind: Literal["balloon"]
    colours: tuple[Colour, ...] = Field(
        ((214, 48, 40), (250, 190, 40), (246, 242, 232), (30, 96, 180)), min_length=1, max_length=24
    )

    ready_made: ClassVar[dict[str, Any]] = {}
    placement: ClassVar[PlacementStyle] = MeshObject.placement._replace(heading_deg=0)
