"""How an object's asset is loaded. Each loader registers here, by the object's type."""

from collections.abc import Callable, Hashable
from functools import singledispatch
from typing import Any, NamedTuple

from hinter.scene.scene_object import SceneObject
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags


class LoadJob(NamedTuple):
    key: Hashable  # all that the loading depends on: objects with equal keys share what is loaded
    load: Callable[[], Any]


@singledispatch
def load_job(obj: SceneObject, settings: Settings, tags: Tags) -> LoadJob | None:
    """None for a kind that is drawn from its own data alone."""
    return None


@singledispatch
def asset_at(loaded: Any, obj: Any, time_s: float) -> Any:
    """What the painter is given at one time. This registers by the type of what was loaded."""
    return loaded
