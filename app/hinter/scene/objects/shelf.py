"""The 3D objects that Hinter makes by itself. A scene names them, and needs no file."""

from typing import ClassVar, Literal

from hinter.scene.fields import editable
from hinter.scene.objects.model import MeshObject
from hinter.scene.scene_object import Colour, PlacementStyle

PropShape = Literal["chrome-ball", "disco-ball", "trophy", "knot", "heart", "map-pin"]


class Robot(MeshObject):
    kind: Literal["robot"]
    colour: Colour = editable((238, 238, 234), "Colour", "Of its shell.")
    accent: Colour = editable((250, 112, 28), "Accent", "Of its ears, shoulders and boots.")
    # A clip's name; "" for none. By default it idles, and on a path it walks.
    animation: str | None = editable(None, "Animation", "What it does.", widget="animation")

    placement: ClassVar[PlacementStyle] = MeshObject.placement._replace(
        spins=False, heading_deg=15, stands=True, size_on_the_ground=1.5
    )


class Prop(MeshObject):
    kind: Literal["prop"]
    shape: PropShape
    colour: Colour = editable((240, 240, 242), "Colour", "Of its metal or its lacquer.")

    placement: ClassVar[PlacementStyle] = MeshObject.placement._replace(stands=True)
