"""What `--object` and `--layout` add to the scene that a command starts with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from app.core.errors import HinterError
from app.scene.objects.farm import Farm, Role
from app.scene.scene import Scene
from app.scene.scene_file import load_scene, opening_changes, with_farm
from app.scene.scene_object import Placed
from app.scene.settings import AUTO, Settings

ALIASES = {
    "lat": "latitude", "lon": "longitude", "x": "easting", "y": "northing", "hub": "hub_height",
    "rotor": "rotor_diameter", "tip": "tip_height",
}  # fmt: skip


@dataclass(frozen=True)
class Additions:
    objects: Sequence[Path] = ()
    layout: Path | None = None
    crs: str | None = None
    columns: Sequence[str] = ()

    def new_objects(self) -> tuple[Placed, ...]:
        from app.loaders.file_kinds import object_for

        scene = Scene()
        for path in self.objects:
            scene = scene.added(object_for(path))
        return tuple(obj for obj in scene.objects if isinstance(obj, Placed))

    def farm(self, layout: Path) -> Farm:
        return self._as_told(Farm(id=layout.stem, kind="farm", file=layout))

    def staged(self, changes: Mapping[str, Any]) -> tuple[dict[str, Any], Scene | None]:
        """The changes with the scene's own beneath them, and the scene unless masks choose it."""
        changes = dict(changes)
        if self.layout and changes.get("scene.name", AUTO) == AUTO:
            changes["scene.name"] = "wind-farm"
        settings = Settings().changed(changes)
        if settings.scene.name == AUTO:
            return changes, None
        scene = load_scene(settings.scene.name)
        changes = opening_changes(scene, settings, "source.name" in changes) | changes
        if self.layout:
            scene = with_farm(scene, self.farm(self.layout))
        elif scene.farm:
            scene = scene.replaced(scene.farm.id, self._as_told(scene.farm))
        return changes, scene

    def _as_told(self, farm: Farm) -> Farm:
        columns: dict[Any, str] = dict(farm.columns)
        for text in self.columns:
            role, equals, name = text.partition("=")
            role = role.strip().lower().replace("-", "_").removesuffix("_m")
            if not equals or (role := ALIASES.get(role, role)) not in get_args(Role):
                roles = ", ".join(get_args(Role))
                raise HinterError(f"Bad --column {text}: it must be ROLE=NAME, for one of {roles}")
            columns[role] = name.strip()
        return farm.edited(crs=(self.crs or farm.crs).strip(), columns=columns)
