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
from hinter.scene.paths import MAX_POINTS
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, with_farm
from hinter.scene.scene_object import Placed
from hinter.scene.settings import AUTO, Settings

if TYPE_CHECKING:
    from hinter.editing.arrival import Arrival

SIZES_M = (0.001, 100_000)
AT = re.compile(r"(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)(?:,(\d{1,9}))?")
AT_FORM = "X,Y or X,Y,FRAME, as in 320,280,45"
PATH_FORM = f'2 to {MAX_POINTS} points X,Y[,FRAME] in quotes, as in "100,300;420,280,45"'
ALIASES = {
    "lat": "latitude", "lon": "longitude", "x": "easting", "y": "northing", "hub": "hub_height",
    "rotor": "rotor_diameter", "tip": "tip_height",
}  # fmt: skip


class PathText(str):
    """What `--path` gave, among the texts of `--at`."""


@dataclass(frozen=True)
class Additions:
    objects: Sequence[Path] = ()
    layouts: Sequence[Path] = ()
    crs: Sequence[str] = ()
    columns: Sequence[str] = ()
    places: Sequence[str] = ()  # of --at and --path, in the order in which they were given
    sizes_m: Sequence[float] = ()
    statuses: Sequence[str] = ()
    layout_layers: Sequence[str] = ()
    lie_flat: bool = False

    def new_objects(self) -> tuple["Arrival", ...]:
        from hinter.loaders.file_kinds import object_for

        for flag, given in (("--at", self.places), ("--object-size", self.sizes_m)):
            if len(given) > len(self.objects):
                or_path = ", as each --path does" * (flag == "--at")
                raise HinterError(f"Each {flag} needs an --object to go with{or_path}")
        if bad := [size for size in self.sizes_m if not SIZES_M[0] <= size <= SIZES_M[1]]:
            raise HinterError(f"Bad --object-size {bad[0]:g}: it must be from 0.001 to 100,000 m")
        scene = Scene()
        for path in self.objects:
            scene = scene.added(object_for(path))
        objects = [obj for obj in scene.objects if isinstance(obj, Placed)]
        return tuple(
            self._arrival(obj, place, size_m)
            for obj, place, size_m in itertools.zip_longest(objects, self.places, self.sizes_m)
        )

    def _arrival(self, obj: Placed, place: str | None, size_m: float | None) -> "Arrival":
        from hinter.editing.arrival import Arrival, Waypoint

        if place is None:
            return Arrival(obj, size_m=size_m)
        if not isinstance(place, PathText):
            pixel, frame = _pixel_and_frame(place, f"Bad --at {place}: it must be {AT_FORM}")
            return Arrival(obj, pixel, frame, size_m, lies_flat=self.lie_flat)
        bad = f"Bad --path {place[:200]}: it must be {PATH_FORM}"
        parts = place.strip().removesuffix(";").split(";")
        if not 2 <= len(parts) <= MAX_POINTS:
            raise HinterError(bad)
        path = tuple(Waypoint(*_pixel_and_frame(part, bad)) for part in parts)
        return Arrival(obj, path[0].pixel, path[0].frame, size_m, path=path)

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


def _pixel_and_frame(text: str, complaint: str) -> tuple[tuple[float, float], int]:
    if not (found := AT.fullmatch(re.sub(r"\s*,\s*", ",", text.strip()))):
        raise HinterError(complaint)
    return (float(found[1]), float(found[2])), int(found[3] or 0)
