"""Sorts a change of settings by when each part of it can take effect."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hinter.scene.settings import Home, Settings, home_of
from hinter.sources.opening import is_camera

Changes = Mapping[str, Any]
CAMERA_KEYS = ("source.camera_size", "source.camera_fps")
SOURCE_KEYS = ("source.name", *CAMERA_KEYS)
MODEL_KEYS = ("model.names", "model.backend", "model.device", "model.mode", "model.on_boxes")


class SortedChanges(NamedTuple):
    at_once: Changes
    with_model: Changes | None  # once that model has loaded
    with_source: Changes | None  # once that source has given a picture


def sort_changes(changes: Changes, now: Settings) -> SortedChanges:
    """Raises for a bad value."""
    wanted = now.changed(changes)
    is_other_source = wanted.source.name != now.source.name
    is_other_mode = is_camera(wanted.source.name) and any(key in changes for key in CAMERA_KEYS)
    with_model = None
    with_source = None
    if "source.name" in changes or is_other_mode:
        with_source = {key: wanted.get(key) for key in SOURCE_KEYS}
    at_once = {}
    for key, value in changes.items():
        if key in MODEL_KEYS:
            with_model = model_choice(wanted)
        elif with_source and (key in SOURCE_KEYS or (is_other_source and _is_of_the_shot(key))):
            with_source[key] = wanted.get(key)
        else:
            at_once[key] = value
    return SortedChanges(at_once, with_model, with_source)


def model_choice(settings: Settings) -> Changes:
    """Returns the settings that say which models are loaded, and how."""
    return {key: settings.get(key) for key in MODEL_KEYS}


def _is_of_the_shot(key: str) -> bool:
    return home_of(key) is Home.SHOT
