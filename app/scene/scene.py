"""A scene: the layers it needs and its objects, read from a TOML file."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, model_validator

from app import resources
from app.errors import HinterError
from app.files import Record, read_toml
from app.scene.placed import Hider
from app.scene.planet import Planet
from app.scene.ring import Ring
from app.scene.turbine import Turbine

FORMAT = 1
MAX_OBJECTS = 2000
Thing = Turbine | Planet | Ring


def _kind_in_any_case(thing: Any) -> Any:
    typed = isinstance(thing, dict) and isinstance(thing.get("kind"), str)
    return thing | {"kind": thing["kind"].lower()} if typed else thing


class Scene(Record):
    needs: tuple[Hider, ...] = ()
    objects: tuple[
        Annotated[Thing, Discriminator("kind"), BeforeValidator(_kind_in_any_case)], ...
    ] = Field((), max_length=MAX_OBJECTS)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        if len({thing.id for thing in self.objects}) < len(self.objects):
            raise ValueError("each object needs an id of its own")
        return self

    @property
    def anchors(self) -> set[str]:
        return {thing.anchor for thing in self.objects}

    @property
    def layers(self) -> set[str]:
        return {*self.needs, *(layer for thing in self.objects for layer in thing.hidden_by)}


def bundled_scenes() -> list[str]:
    return sorted(path.stem for path in resources.SCENES.glob("*.toml"))


def load_scene(name: str) -> Scene:
    path = resources.SCENES / f"{name}.toml" if name in bundled_scenes() else Path(name)
    if not path.exists():
        names = ", ".join(bundled_scenes())
        raise HinterError(f"Cannot read the scene {name}: no such file, nor one of: {names}")
    return read_toml(path, Scene, FORMAT, "scene")
