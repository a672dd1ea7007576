"""What `--object` and `--layout` add to the scene that a command starts with."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from hinter.core.errors import HinterError
from hinter.scene.homes import scene_values, source_to_open
from hinter.scene.objects.farm import Farm, Role
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, with_farm
from hinter.scene.scene_object import Placed
from hinter.scene.settings import AUTO, Settings

if TYPE_CHECKING:
    from hinter.editing.arrival import Arrival

SIZES_M = (0.001, 100_000)
AT = re.compile(r"(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)(?:,(\d{1,9}))?")
ALIASES = {
    "lat": "latitude", "lon": "longitude", "x": "easting", "y": "northing", "hub": "hub_height",
    "rotor": "rotor_diameter", "tip": "tip_height",
}  # fmt: skip


@dataclass(frozen=True)
class Additions:
    objects: Sequence[Path] = ()
    layouts: Sequence[Path] = ()
    crs: Sequence[str] = ()
    columns: Sequence[str] = ()
    places: Sequence[str] = ()
    sizes_m: Sequence[float] = ()
    statuses: Sequence[str] = ()
    layout_layers: Sequence[str] = ()

    def new_objects(self) -> tuple["Arrival", ...]:
        from hinter.editing.arrival import Arrival
        from hinter.loaders.file_kinds import object_for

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

    def staged(self, changes: Mapping[str, Any]) -> tuple[dict[str, Any], Scene | None]:
        """The changes with the scene's own beneath them, and the scene unless masks choose it."""
        changes, scene = self.with_farms(changes)
        if not scene:
            return changes, None
        if "source.name" not in changes and (source := source_to_open(scene, AUTO)) != AUTO:
            changes["source.name"] = source
        return scene_values(scene, changes.get("source.name", AUTO)) | changes, scene

    def with_farms(self, changes: Mapping[str, Any]) -> tuple[dict[str, Any], Scene | None]:
        """The changes, and the scene that they name with the layouts in it."""
        changes = dict(changes)
        if self.layouts and changes.get("scene.name", AUTO) == AUTO:
            changes["scene.name"] = "wind-farm"
        name = Settings().changed(changes).scene.name
        if name == AUTO:
            return changes, None
        scene = load_scene(name)
        if self.layouts:
            scene = scene.holding(obj for obj in scene.objects if obj not in scene.farms)
            for layout in self.layouts:
                scene = with_farm(scene, Farm(id=layout.stem, kind="farm", file=layout))
        for index, farm in enumerate(farms := scene.farms):
            scene = scene.replaced(farm.id, self._as_told(farm, index, len(farms)))
        return changes, scene

    def _as_told(self, farm: Farm, index: int, count: int) -> Farm:
        def own(flag: str, given: Sequence[str]) -> str | None:
            if count > 1 and len(given) not in (0, 1, count):
                raise HinterError(f"Give {flag} once for all {count} farms, or once for each")
            return given[index if len(given) == count else -1].strip() if given else None

        names: dict[str, list[str]] = {}
        for text in self.columns:
            role, equals, name = text.partition("=")
            role = role.strip().lower().replace("-", "_").removesuffix("_m")
            if not equals or (role := ALIASES.get(role, role)) not in get_args(Role):
                roles = ", ".join(get_args(Role))
                raise HinterError(f"Bad --column {text}: it must be ROLE=NAME, for one of {roles}")
            names.setdefault(role, []).append(name)
        columns = {role: own(f"--column {role}", given) for role, given in names.items()}
        if self.statuses:  # which overrules a column of the layout
            columns.setdefault("status", "")
        return farm.edited(
            layer=own("--layout-layer", self.layout_layers) or farm.layer,
            crs=own("--crs", self.crs) or farm.crs,
            columns={**farm.columns, **columns},
            status=own("--status", self.statuses) or farm.status,
        )


def _pixel_and_frame(text: str | None) -> tuple[tuple[float, float] | None, int]:
    if text is None:
        return None, 0
    if not (found := AT.fullmatch(re.sub(r"\s*,\s*", ",", text.strip()))):
        raise HinterError(f"Bad --at {text}: it must be X,Y or X,Y,FRAME, as in 320,280,45")
    return (float(found[1]), float(found[2])), int(found[3] or 0)
