"""A scene: the layers that it needs, and its objects. `scene_file` reads and saves it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, model_validator

from app.files import Record
from app.scene.card import Picture, Text, Video
from app.scene.farm import Farm
from app.scene.model import Balloon, Model
from app.scene.outlook import Outlook
from app.scene.placed import Hider
from app.scene.planet import Planet
from app.scene.ring import Ring
from app.scene.turbine import Turbine

MAX_OBJECTS = 2000
Movable = Turbine | Planet | Ring | Model | Balloon | Picture | Video | Text
Thing = Movable | Farm


def _kind_in_any_case(thing: Any) -> Any:
    typed = isinstance(thing, dict) and isinstance(thing.get("kind"), str)
    return thing | {"kind": thing["kind"].lower()} if typed else thing


class Scene(Record):
    needs: tuple[Hider, ...] = ()
    objects: tuple[
        Annotated[Thing, Discriminator("kind"), BeforeValidator(_kind_in_any_case)], ...
    ] = Field((), max_length=MAX_OBJECTS)
    settings: dict[str, Any] = Field(default_factory=dict)  # those that it sets when it opens
    outlook: Outlook = Outlook()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len({thing.id for thing in self.objects}) < len(self.objects):
            raise ValueError("each object needs an id of its own")
        if sum(isinstance(thing, Farm) for thing in self.objects) > 1:
            raise ValueError("a scene can hold one farm")
        return self

    @property
    def anchors(self) -> set[str]:
        return {thing.anchor for thing in self.objects if thing.visible}

    @property
    def layers(self) -> set[str]:
        return {*self.needs, *(layer for thing in self.objects for layer in thing.hidden_by)}

    @property
    def farm(self) -> Farm | None:
        return next((thing for thing in self.objects if isinstance(thing, Farm)), None)

    @property
    def files(self) -> list[Path]:
        return [value for thing in self.objects for _, value in thing if isinstance(value, Path)]

    def find(self, name: str | None) -> Thing | None:
        return next((thing for thing in self.objects if thing.id == name), None)

    def holding(self, things: Iterable[Thing]) -> "Scene":
        return self.edited(objects=tuple(things))

    def added(self, thing: Thing) -> "Scene":
        """It comes last, with a number after its id if that is taken."""
        name, number = thing.id, 1
        while self.find(name):
            number += 1
            name = f"{thing.id} {number}"
        return self.holding([*self.objects, thing.edited(id=name)])

    def replaced(self, name: str, thing: Thing | None) -> "Scene":
        """With None, the object is taken out."""
        return self.holding(filter(None, (thing if t.id == name else t for t in self.objects)))
