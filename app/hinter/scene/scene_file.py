"""Scenes as TOML, with paths relative to the file, so that a folder can be moved or sent."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.core.files import Record, read_toml, refuse_remote, write_toml
from hinter.scene.background import fill_of
from hinter.scene.objects.farm import Farm
from hinter.scene.photo_alignment import PhotoAlignment
from hinter.scene.scene import Scene
from hinter.scene.scene_object import SceneObject
from hinter.scene.settings import AUTO, DECLARED, IN_A_SCENE, OF_A_FARM, UNAIMED, Settings

FORMAT = 3  # each only adds to the one before


def bundled_scenes() -> list[str]:
    return sorted(path.stem for path in resources.SCENES.glob("*.toml"))


def load_scene(name: str | Path) -> Scene:
    path = resources.SCENES / f"{name}.toml" if name in bundled_scenes() else Path(name)
    if not os.path.exists(path):  # noqa: PTH110 (pathlib raises for a name that is too long)
        names = ", ".join(bundled_scenes())
        raise HinterError(f"Cannot read the scene {name}: no such file, nor one of: {names}")
    scene = read_toml(path, Scene, FORMAT, "scene")
    try:
        # Never a source or a model: opening someone's scene must start no camera, stream or code.
        kept = _checked(scene.settings, IN_A_SCENE)
        for key in _naming_files(kept):
            kept[key] = os.path.normpath(path.absolute().parent / refuse_remote(kept[key]))
        outlook, *viewpoints = (
            one.edited(settings=_checked(one.settings, tuple(UNAIMED)))
            for one in (scene.outlook, *scene.viewpoints)
        )
        if not all(one.source for one in viewpoints):
            raise ValueError("each of its viewpoints needs a source")
    except (HinterError, ValueError) as error:
        raise HinterError(f"Cannot read the scene {path}: {error}") from None
    return scene.edited(settings=kept, outlook=outlook, viewpoints=tuple(viewpoints))


def _naming_files(settings: dict[str, Any]) -> list[str]:
    is_file = isinstance(fill_of(settings.get("scene.background", "")), Path)
    return ["farm.terrain"] * bool(settings.get("farm.terrain")) + ["scene.background"] * is_file


def _checked(values: dict[str, Any], allowed: tuple[str, ...]) -> dict[str, Any]:
    """A key may be quoted, or dotted, which TOML reads as a table."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        inner = value if isinstance(value, dict) else {"": value}
        flat |= {f"{key}.{name}".rstrip(".").lower(): item for name, item in inner.items()}
    if foreign := flat.keys() - set(allowed):
        raise HinterError(f"it cannot set {min(foreign)} there")
    settings = Settings().changed(flat)
    return {key: settings.get(key) for key in flat}


def is_for(outlook: PhotoAlignment, source: str) -> bool:
    """Whether it was made on this source. If its file is gone, the same name will do."""
    if not outlook.source:
        return True
    with suppress(OSError, ValueError):
        return outlook.source.samefile(source)
    return not os.path.exists(outlook.source) and outlook.source.name == Path(source).name  # noqa: PTH110


def outlook_for(scene: Scene, source: str) -> PhotoAlignment | None:
    """The alignment that was made on that very source."""
    named = (one for one in (scene.outlook, *scene.viewpoints) if one.source)
    return next((one for one in named if is_for(one, source)), None)


def opening_changes(scene: Scene, settings: Settings, keep_source: bool) -> dict[str, Any]:
    """What opening the scene changes. Its own photo or video opens too, if that is there."""
    outlook = outlook_for(scene, settings.source.name) or scene.outlook
    changes = {key: DECLARED[key].default for key in OF_A_FARM} | scene.settings
    if outlook.source and is_for(outlook, settings.source.name):
        return changes | UNAIMED | outlook.settings
    if outlook.source and not keep_source and os.path.isfile(outlook.source):  # noqa: PTH113
        return changes | UNAIMED | outlook.settings | {"source.name": str(outlook.source)}
    return changes if outlook.source else changes | outlook.settings


def with_farm(scene: Scene, farm: Farm) -> Scene:
    """A real farm takes the place of made-up turbines on the land, and of itself."""

    def stays(obj: SceneObject) -> bool:
        is_made_up = obj.kind == "turbine" and obj.anchor == "world"
        return not (is_made_up or (isinstance(obj, Farm) and obj.file == farm.file))

    needs = tuple(dict.fromkeys([*scene.needs, "sky"]))
    return scene.holding(filter(stays, scene.objects)).added(farm).edited(needs=needs)


def turned_to(scene: Scene, source: str) -> Scene:
    """With that source's alignment as its outlook. The former is kept among its viewpoints."""
    if is_for(scene.outlook, source) and scene.outlook.source:
        return scene
    own = next((one for one in scene.viewpoints if is_for(one, source)), None)
    if not (own or scene.outlook.source):
        return scene
    others = [one for one in (*scene.viewpoints, scene.outlook) if one.source and one is not own]
    return scene.edited(outlook=own or PhotoAlignment(), viewpoints=tuple(others))


def with_settings(scene: Scene, settings: Settings, source: Path | None) -> Scene:
    """The scene as it is saved. `source` is the file that is playing, if one is."""
    return with_aim(scene, settings, source).edited(settings=_differing(settings, IN_A_SCENE))


def with_aim(scene: Scene, settings: Settings, source: Path | None) -> Scene:
    """With the camera's settings in the outlook of the file that is playing."""
    aligned = scene.farm or scene.outlook.corrections or scene.anchors & {"world", "ground"}
    if not (aligned and (source or not scene.outlook.source)):
        return scene
    scene = turned_to(scene, settings.source.name)
    aim = _differing(settings, tuple(UNAIMED))
    return scene.edited(outlook=scene.outlook.edited(source=source, settings=aim))


def _differing(settings: Settings, keys: tuple[str, ...]) -> dict[str, Any]:
    defaults = Settings()
    return {key: settings.get(key) for key in keys if settings.get(key) != defaults.get(key)}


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
    if isinstance(value, dict):
        return {key: _plain(AUTO if item is None else item, folder) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item, folder) for item in value]
    if isinstance(value, Path):
        with suppress(ValueError):  # it is on another drive
            value = Path(os.path.relpath(value, folder))
        return value.as_posix()
    return value
