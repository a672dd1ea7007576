"""Moves the project's and the shot's values between a scene and the settings that are in effect."""

import os
from typing import Any

from hinter.scene.scene import Scene
from hinter.scene.settings import AUTO, DEFAULTS, Home, Settings
from hinter.scene.shot import is_file_name, is_same_source, shot_source


def shot_values(scene: Scene, source: str) -> dict[str, Any]:
    """Returns every one of the shot's settings for that source, those at their defaults too."""
    return DEFAULTS[Home.SHOT] | scene.shot(source).settings


def scene_values(scene: Scene, source: str) -> dict[str, Any]:
    """Returns all that opening the scene on that source sets."""
    return DEFAULTS[Home.PROJECT] | scene.settings | shot_values(scene, source)


def source_to_open(scene: Scene, playing: str) -> str:
    """Returns the scene's own file or demo, if that is there. It never starts a camera."""
    if is_same_source(scene.source, playing):
        return playing
    if is_file_name(scene.source):
        return scene.source if os.path.exists(scene.source) else playing  # noqa: PTH110
    return scene.source if scene.source.startswith("demo") else playing


def with_shot_values(scene: Scene, settings: Settings) -> Scene:
    """Keeps the shot's settings in the scene, for the source that is open."""
    source = settings.source.name
    shot = scene.shot(source)
    values = settings.given(Home.SHOT)
    if source == AUTO or settings.held_by(Home.SHOT) == DEFAULTS[Home.SHOT] | shot.settings:
        return scene
    return scene.with_shot(shot.edited(settings=values))


def as_saved(scene: Scene, settings: Settings) -> Scene:
    """Returns the scene with the source that is open, and all settings whose home it is."""
    source = settings.source.name
    scene = with_shot_values(scene, settings).edited(settings=settings.given(Home.PROJECT))
    if source == AUTO:
        return scene
    shot = scene.shot(source)
    if scene.farm and shot.file:  # a viewpoint, though its file's own tags may align it
        scene = scene.with_shot(shot)
    return scene.edited(source=shot_source(source))
