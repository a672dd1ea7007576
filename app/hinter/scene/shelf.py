"""The shelf: objects that are ready to use, each under a name that stays."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from hinter.core import resources
from hinter.scene.objects.card import Text
from hinter.scene.objects.model import Balloon
from hinter.scene.objects.planet import Planet
from hinter.scene.objects.shelf import Prop, PropShape, Robot
from hinter.scene.scene_object import Colour, Placed


class ShelfItem(NamedTuple):
    name: str  # for `--object`
    title: str
    group: Literal["Characters", "Props", "Titles"]
    obj: Placed

    @property
    def thumbnail(self) -> Path:
        """A square PNG, which `scripts/shelf_thumbnails.py` makes."""
        return resources.THUMBNAILS / f"{self.name}.png"


def _prop(shape: PropShape, colour: Colour) -> ShelfItem:
    obj = Prop(id=shape, kind="prop", shape=shape, colour=colour)
    return ShelfItem(shape, shape.replace("-", " ").capitalize(), "Props", obj)


def _title(look: str, **style: Any) -> ShelfItem:
    obj = Text.model_validate(
        {"id": "title", "kind": "text", "text": "Your title", "look": look, **style}
    )
    return ShelfItem(f"{look}-title", look.capitalize(), "Titles", obj)


SHELF = (
    ShelfItem("robot", "Robot", "Characters", Robot(id="robot", kind="robot")),
    _prop("chrome-ball", (240, 240, 242)),
    _prop("disco-ball", (240, 240, 242)),
    _prop("trophy", (255, 212, 120)),
    _prop("knot", (250, 178, 140)),
    _prop("heart", (214, 12, 44)),
    _prop("map-pin", (232, 44, 36)),
    ShelfItem("balloon", "Balloon", "Props", Balloon(id="balloon", kind="balloon")),
    ShelfItem("planet", "Planet", "Props", Planet(id="planet", kind="planet")),
    _title("headline", weight=900, shadow=0.35),
    _title("cinema", weight=400, shadow=0.6, accent=(232, 196, 120)),
    _title("gold", weight=700, colour=(240, 186, 72), shadow=0.6),
    _title("neon", weight=400, colour=(255, 40, 150)),
    _title("retro", weight=900, colour=(255, 244, 214), accent=(255, 132, 36)),
    _title("label", weight=700, accent=(24, 92, 232), shadow=0.3),
)


def shelf_item(name: str) -> ShelfItem | None:
    """The name may be typed in any letter case, and with spaces for its hyphens."""
    wanted = "-".join(name.lower().replace("_", " ").split())
    return next((item for item in SHELF if item.name == wanted), None)
