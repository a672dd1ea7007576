"""What `--object` and `--layout` add to the scene that a command starts with."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from app.core.errors import HinterError
from app.scene.objects.farm import Farm, Role
from app.scene.scene import Scene
from app.scene.scene_file import load_scene, opening_changes, with_farm
from app.scene.scene_object import Placed
from app.scene.settings import AUTO, Settings

if TYPE_CHECKING:
    from app.editing.arrival import Arrival

SIZES_M = (0.001, 100_000)
AT = re.compile(r"(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)(?:,(\d{1,9}))?")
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
    places: Sequence[str] = ()
    sizes_m: Sequence[float] = ()

    def new_objects(self) -> tuple["Arrival", ...]:
        from app.editing.arrival import Arrival
        from app.loaders.file_kinds import object_for

        for flag, given in (("--at", self.places), ("--object-size", self.sizes_m)):
            if len(given) > len(self.objects):
                raise HinterError(f"Each {flag} needs an --object to go with")
        if bad := [size for size in self.sizes_m if not SIZES_M[0] <= size <= SIZES_M[1]]:
            raise HinterError(f"Bad --object-size {bad[0]:g}: it must be from 0.001 to 100,000 m")
        scene = Scene()
        for path in self.objects:
            scene = scene.added(object_for(path))
        objects = [obj for obj in scene.objects if isinstance(obj, Placed)]
        return tuple(
            Arrival(obj, *_pixel_and_frame(place), size_m)
            for obj, place, size_m in itertools.zip_longest(objects, self.places, self.sizes_m)
        )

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


def _pixel_and_frame(text: str | None) -> tuple[tuple[float, float] | None, int]:
    if text is None:
        return None, 0
    if not (found := AT.fullmatch(re.sub(r"\s*,\s*", ",", text.strip()))):
        raise HinterError(f"Bad --at {text}: it must be X,Y or X,Y,FRAME, as in 320,280,45")
    return (float(found[1]), float(found[2])), int(found[3] or 0)
