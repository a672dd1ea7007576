"""Which kind of object shows a file."""

from pathlib import Path

from hinter.core.archives import holds_any
from hinter.core.errors import HinterError
from hinter.loaders.mesh_file import OTHER_MODELS, READERS
from hinter.scene.objects.card import Picture, Video
from hinter.scene.objects.model import Model
from hinter.scene.scene_object import Placed
from hinter.scene.shelf import SHELF, shelf_item
from hinter.sources import photo
from hinter.sources.animation import is_animation

MODELS = (*READERS, *OTHER_MODELS)


def is_still(path: Path) -> bool:
    return path.suffix.lower() in photo.SUFFIXES and not is_animation(path)


def is_model(path: Path) -> bool:
    """A ZIP may hold a layout instead."""
    suffix = path.suffix.lower()
    return holds_any(path, MODELS) if suffix == ".zip" else suffix in MODELS


def object_for(path: Path) -> Placed:
    """A name that is no file may be one of the shelf's."""
    if not (path.is_file() or path.suffix or path.parent.name):
        if item := shelf_item(path.name):
            return item.obj
        names = ", ".join(item.name for item in SHELF)
        raise HinterError(f"There is no file {path}, nor such a thing on the shelf. It has {names}")
    suffix, named = path.suffix.lower(), {"id": path.stem, "file": path}
    if suffix in OTHER_MODELS:
        raise HinterError(f"Cannot read the 3D object {path}: export it as GLB, OBJ, STL or PLY")
    if suffix in (*READERS, ".zip"):
        return Model(kind="model", **named)  # type: ignore[arg-type]
    if is_still(path):
        return Picture(kind="picture", **named)  # type: ignore[arg-type]
    return Video(kind="video", **named)  # type: ignore[arg-type]
