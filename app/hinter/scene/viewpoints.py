"""A wind-farm project's viewpoints: its shots of files, each with a name and a lasting number."""

import itertools
from pathlib import Path
from typing import NamedTuple

from hinter.scene.homes import with_shot_values
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.scene.shot import Shot

NUMBER, NAME = "farm.viewpoint_number", "farm.viewpoint_name"


class ListedViewpoint(NamedTuple):
    number: int
    name: str
    shot: Shot
    is_open: bool


def viewpoints_of(scene: Scene, settings: Settings) -> list[ListedViewpoint]:
    """In the order of their numbers. Those without one count up in the scene's own order."""
    scene = with_shot_values(scene, settings)
    if not scene.own_shot(settings.source.name):
        scene = scene.with_shot(scene.shot(settings.source.name))
    own = scene.own_shot(settings.source.name)
    shots = [shot for shot in scene.shots if shot.file or shot is own]
    taken = {shot.settings.get(NUMBER) for shot in shots}
    free = (number for number in itertools.count(1) if number not in taken)
    listed = [
        ListedViewpoint(
            number=shot.settings.get(NUMBER) or next(free),
            name=shot.settings.get(NAME) or Path(shot.source).name,
            shot=shot,
            is_open=shot is own,
        )
        for shot in shots
    ]
    return sorted(listed, key=lambda viewpoint: viewpoint.number)


def without_viewpoint(
    scene: Scene, settings: Settings, source: str
) -> tuple[Scene, dict[str, int]]:
    """Removes one that is not open. The others keep their numbers: so it gives changes too."""
    changes = {}
    for viewpoint in viewpoints_of(scene, settings):
        if viewpoint.is_open:
            changes[NUMBER] = viewpoint.number
        else:
            numbered = viewpoint.shot.settings | {NUMBER: viewpoint.number}
            scene = scene.with_shot(viewpoint.shot.edited(settings=numbered))
    return scene.edited(shots=tuple(one for one in scene.shots if one.source != source)), changes
