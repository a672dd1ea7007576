"""A scene: the layers that it needs, and its objects. `scene_file` reads and saves it."""

import operator
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, model_validator

from hinter.core.discovery import import_all
from hinter.core.files import Record
from hinter.core.layers import LAYERS, LayerName, LayerTable
from hinter.scene.objects.farm import Farm
from hinter.scene.scene_object import KINDS, Placed, SceneObject
from hinter.scene.shot import ANY_SOURCE, Shot, SourceName, is_same_source, shot_source

MAX_OBJECTS = 2000
MAX_SHOTS = 250

import_all("hinter.scene.objects")
if TYPE_CHECKING:
    AnyKind = SceneObject
else:
    AnyKind = reduce(operator.or_, KINDS)


def _kind_in_any_case(obj: Any) -> Any:
    typed = isinstance(obj, dict) and isinstance(obj.get("kind"), str)
    return obj | {"kind": obj["kind"].lower()} if typed else obj


class Scene(Record):
    source: SourceName = ANY_SOURCE  # the one that it was saved with
    needs: tuple[LayerName, ...] = ()
    objects: tuple[
        Annotated[AnyKind, Discriminator("kind"), BeforeValidator(_kind_in_any_case)], ...
    ] = Field((), max_length=MAX_OBJECTS)
    settings: dict[str, Any] = Field(default_factory=dict)  # those whose home is the project
    shots: tuple[Shot, ...] = Field((), max_length=MAX_SHOTS)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len({obj.id for obj in self.objects}) < len(self.objects):
            raise ValueError("each object needs an id of its own")
        return self

    @property
    def anchors(self) -> set[str]:
        return {obj.anchor for obj in self.objects if obj.visible}

    @property
    def standing(self) -> list[Placed]:
        """With any of these, the camera's travel is followed."""
        placed = (obj for obj in self.objects if isinstance(obj, Placed))
        return [obj for obj in placed if obj.anchor == "ground" and obj.visible]

    @property
    def provisional(self) -> list[Placed]:
        """Those that were posed before the file's camera was known, and wait for it."""
        return [obj for obj in self.objects if isinstance(obj, Placed) and obj.provisional]

    @property
    def layers(self) -> set[str]:
        """Those that it needs with the bundled models."""
        return self.layers_in(LAYERS)

    def layers_in(self, table: LayerTable) -> set[str]:
        hiders = (layer for obj in self.objects for layer in obj.hidden_by)
        return table.expanded([*self.needs, *hiders])

    @property
    def farms(self) -> list[Farm]:
        return [obj for obj in self.objects if isinstance(obj, Farm)]

    @property
    def farm(self) -> Farm | None:
        """The first."""
        return next(iter(self.farms), None)

    @property
    def files(self) -> list[Path]:
        return [value for obj in self.objects for _, value in obj if isinstance(value, Path)]

    def find(self, name: str | None) -> SceneObject | None:
        return next((obj for obj in self.objects if obj.id == name), None)

    def find_placed(self, name: str | None) -> Placed | None:
        """Only if it can be moved, which a farm cannot."""
        return found if isinstance(found := self.find(name), Placed) else None

    def own_shot(self, source: str) -> Shot | None:
        """Returns the shot that was made on that very source, which is a `source.name`."""
        kept = shot_source(source)
        exact = next((shot for shot in self.shots if shot.source == kept), None)
        return exact or next((one for one in self.shots if is_same_source(one.source, kept)), None)

    def shot(self, source: str) -> Shot:
        """Returns what holds for that source. To change it, edit it and call `with_shot`."""
        found = self.own_shot(source) or self.own_shot(ANY_SOURCE) or Shot()
        return found.model_copy(update={"source": shot_source(source)})

    def with_shot(self, shot: Shot) -> "Scene":
        """Puts it in the place of its source's shot, so that the shots keep their order."""
        if not (old := self.own_shot(shot.source)):
            return self.edited(shots=(*self.shots, shot))
        return self.edited(shots=tuple(shot if one is old else one for one in self.shots))

    def holding(self, objects: Iterable[SceneObject]) -> "Scene":
        return self.edited(objects=tuple(objects))

    def added(self, obj: SceneObject) -> "Scene":
        """It comes last, with a number after its id if that is taken."""
        name, number = obj.id, 1
        while self.find(name):
            number += 1
            name = f"{obj.id} {number}"
        return self.holding([*self.objects, obj.edited(id=name)])

    def replaced(self, name: str, obj: SceneObject | None) -> "Scene":
        """With None, the object is taken out."""
        return self.holding(filter(None, (obj if t.id == name else t for t in self.objects)))
