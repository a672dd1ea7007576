"""Turns what earlier formats of a scene hold into today's."""

from typing import Any

from hinter.scene.settings import DEFAULTS, Home
from hinter.scene.shot import is_file_name


def flattened(settings: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings by key. A key may be quoted, or dotted, which TOML reads as a table."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        inner = value if isinstance(value, dict) else {"": value}
        flat |= {f"{key}.{name}".rstrip(".").lower(): item for name, item in inner.items()}
    return flat


def with_shots(scene: dict[str, Any], version: int) -> dict[str, Any]:
    """Up to format 3, `outlook` was the shot that opens, and `viewpoints` were the others.

    Depth's scale was the project's, so it goes to every shot, and to one for any other source.
    """
    if version >= 4:
        return scene
    scene = dict(scene)
    outlook = _table(scene.pop("outlook", {}), "outlook")
    viewpoints = scene.pop("viewpoints", [])
    if not isinstance(viewpoints, list):
        raise ValueError("viewpoints: it must be a list of tables")
    if not all(_table(one, "viewpoints").get("source") for one in viewpoints):
        raise ValueError("each of its viewpoints needs a source")
    shots = [_as_a_path(one) for one in (outlook, *viewpoints) if one]
    if outlook.get("source"):
        scene["source"] = shots[0]["source"]

    settings = flattened(_table(scene.get("settings", {}), "settings"))
    moved = {key: settings.pop(key) for key in DEFAULTS[Home.SHOT] if key in settings}
    if moved and all(shot.get("source") for shot in shots):
        shots.append({})
    shots = [
        shot | {"settings": moved | flattened(_table(shot.get("settings", {}), "settings"))}
        for shot in shots
    ]
    for shot in shots:
        if shot.get("source"):
            shot["settings"] |= _as_read_before(shot, scene.get("objects"))
    return {"shots": shots} | scene | {"settings": settings}


def _as_read_before(shot: dict[str, Any], objects: Any) -> dict[str, bool]:
    """The assumed lens was the width's, and feet, paint and a given lens counted the bars in."""
    stands = isinstance(objects, list) and any(
        isinstance(one, dict) and one.get("foot") for one in objects
    )
    is_marked = shot.get("corrections") or shot.get("landmarks")
    if stands or is_marked or "camera.fov_deg" in shot["settings"]:
        return {"source.long_side_lens": False, "source.crop_bars": False}
    return {"source.long_side_lens": False}


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name}: it must be a table")
    return value


def _as_a_path(shot: dict[str, Any]) -> dict[str, Any]:
    """A source was always a path, so a folder named 001 must not become a camera."""
    source = shot.get("source")
    if isinstance(source, str) and source and not is_file_name(source):
        return shot | {"source": f"./{source}"}
    return shot
