"""Scenes as TOML, with paths relative to the file, so that a folder can be moved or sent."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.core.files import Record, read_toml, refuse_remote, write_toml
from hinter.core.layers import SKY
from hinter.scene.background import fill_of
from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.scene_migration import flattened, with_shots
from hinter.scene.scene_object import SceneObject
from hinter.scene.settings import AUTO, DEFAULTS, Home, Settings
from hinter.scene.shot import is_file_name

FORMAT = 4
SOURCE_FIELDS = {"source", "foot_source"}  # of the type SourceName
FILE_SETTINGS = ("farm.terrain", "light.environment")


def bundled_scenes() -> list[str]:
    return sorted(path.stem for path in resources.SCENES.glob("*.toml"))


def is_scene_file(name: str) -> bool:
    """Whether that value of `scene.name` names a file of the user's."""
    return name != AUTO and name not in bundled_scenes()


def load_scene(name: str | Path) -> Scene:
    path = resources.SCENES / f"{name}.toml" if name in bundled_scenes() else Path(name)
    if not os.path.exists(path):  # noqa: PTH110 (pathlib raises for a name that is too long)
        names = ", ".join(bundled_scenes())
        raise HinterError(f"Cannot read the scene {name}: no such file, nor one of: {names}")
    scene = read_toml(path, Scene, FORMAT, "scene", migrate=with_shots)
    try:
        # Never a source or a model: opening someone's scene must start no camera, stream or code.
        kept = _checked(scene.settings, Home.PROJECT)
        for key in _naming_files(kept):
            kept[key] = os.path.normpath(path.absolute().parent / refuse_remote(kept[key]))
        shots = tuple(
            shot.edited(settings=_checked(shot.settings, Home.SHOT)) for shot in scene.shots
        )
    except (HinterError, ValueError) as error:
        raise HinterError(f"Cannot read the scene {path}: {error}") from None
    return scene.edited(settings=kept, shots=shots)


def _naming_files(settings: dict[str, Any]) -> list[str]:
    keys = [key for key in FILE_SETTINGS if settings.get(key)]
    if isinstance(fill_of(settings.get("scene.background", "")), Path):
        keys.append("scene.background")
    return keys


def _checked(values: dict[str, Any], home: Home) -> dict[str, Any]:
    flat = flattened(values)
    if foreign := flat.keys() - DEFAULTS[home].keys():
        raise HinterError(f"it cannot set {min(foreign)} there")
    settings = Settings().changed(flat)
    return {key: settings.get(key) for key in flat}


def with_farm(scene: Scene, farm: Farm) -> Scene:
    """A real farm takes the place of made-up turbines on the land, and of itself."""

    def stays(obj: SceneObject) -> bool:
        is_made_up = obj.kind == "turbine" and obj.anchor == "world"
        return not (is_made_up or (isinstance(obj, Farm) and obj.file == farm.file))

    needs = tuple(dict.fromkeys([*scene.needs, SKY]))
    return scene.holding(filter(stays, scene.objects)).added(farm).edited(needs=needs)


def save_scene(scene: Scene, path: Path) -> None:
    values = _plain(scene, path.absolute().parent)
    for key in _naming_files(scene.settings):
        values["settings"][key] = _plain(Path(scene.settings[key]), path.absolute().parent)
    write_toml(path, values, FORMAT)


def _plain(value: Any, folder: Path) -> Any:
    if isinstance(value, Record):
        value = {name: getattr(value, name) for name in value.model_dump(exclude_defaults=True)}
        first = [name for name in ("id", "kind") if name in value]
        value = {name: value[name] for name in [*first, *value]}
        for key in value.keys() & SOURCE_FIELDS:
            if is_file_name(value[key]):
                name = _plain(Path(value[key]), folder)
                value[key] = name if is_file_name(name) else f"./{name}"
    if isinstance(value, dict):
        return {key: _plain(AUTO if item is None else item, folder) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item, folder) for item in value]
    if isinstance(value, Path):
        with suppress(ValueError):  # it is on another drive
            value = Path(os.path.relpath(value, folder))
        return value.as_posix()
    return value
