"""What the window starts with: this machine's settings, a scene, and the command line's options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.scene.homes import scene_values, source_to_open
from hinter.scene.scene import Scene
from hinter.scene.scene_file import is_scene_file, load_scene
from hinter.scene.settings import AUTO, IN_A_SCENE, Home, Settings
from hinter.scene.settings_file import load_settings
from hinter.scene.shot import is_same_source, shot_source


@dataclass(frozen=True)
class Startup:
    settings: Settings
    remembered: Settings  # what settings.toml is to hold, until the user changes something
    scene: Scene | None  # None if the masks are to choose
    unsaved: bool
    problems: list[str]


def start_up(options: Mapping[str, Any], scene: Scene | None = None) -> Startup:
    """A `scene` takes the place of the one that the options name."""
    remembered, problem = load_settings(resources.settings_file())
    problems = [problem] if problem else []
    wanted = remembered.changed(options)
    name = wanted.scene.name
    source = wanted.source.name
    saved = None
    if "scene.name" in options:
        saved = None if name == AUTO else load_scene(name)
    elif name != AUTO:
        try:
            saved = load_scene(name)
        except HinterError as error:
            problems.append(str(error))
        if not saved or ("source.name" in options and not _is_for(saved, source)):
            saved = None
            name = AUTO
            remembered = remembered.changed({"scene.name": AUTO})

    # A scene goes back to the source that it was saved with, unless it was left on another shot.
    resumes = saved and "scene.name" not in options and saved.own_shot(source)
    if saved and "source.name" not in options and not resumes:
        source = source_to_open(saved, source)
    opened = remembered.changed(
        scene_values(saved or Scene(), source) | {"scene.name": name, "source.name": source}
    )

    opens_another_project = "scene.name" in options and is_scene_file(name)
    stray = {} if opens_another_project else _stray_values(remembered, opened)
    settings = opened.changed(stray | dict(options))
    differing = {key for key in IN_A_SCENE if settings.get(key) != opened.get(key)}
    if taken := sorted(differing & stray.keys() - options.keys()):
        problems.append(f"A scene now keeps {', '.join(taken)}. Save this one to keep them.")
    unsaved = bool(taken or (differing and is_scene_file(name)) or (scene and scene != saved))
    return Startup(settings, remembered, scene or saved, unsaved, problems)


def _is_for(scene: Scene, source: str) -> bool:
    """Whether the scene was made on that source, or on none."""
    return not scene.source or is_same_source(scene.source, source) or bool(scene.own_shot(source))


def _stray_values(remembered: Settings, opened: Settings) -> dict[str, Any]:
    """Returns a scene's values from a settings file of format 1 or 2. The scene's own win."""
    stray = remembered.given(Home.PROJECT)
    if is_same_source(shot_source(remembered.source.name), opened.source.name):
        stray |= remembered.given(Home.SHOT)
    return {key: value for key, value in stray.items() if opened.get(key) == IN_A_SCENE[key]}
