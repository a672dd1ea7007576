"""Which kind of object shows a file."""

from pathlib import Path

from app.core.errors import HinterError
from app.loaders.mesh_file import READERS
from app.scene.objects.card import Picture, Video
from app.scene.objects.model import Model
from app.sources import photo

OTHER_MODELS = (".fbx", ".dae", ".usdz", ".usd", ".blend", ".3ds", ".3mf", ".step", ".stp", ".skp")


def is_still(path: Path) -> bool:
    return path.suffix.lower() in photo.SUFFIXES


def object_for(path: Path) -> Model | Picture | Video:
    suffix, named = path.suffix.lower(), {"id": path.stem, "file": path}
    if suffix in OTHER_MODELS:
        raise HinterError(f"Cannot read the model {path}: export it as GLB, OBJ, STL or PLY")
    if suffix in READERS:
        return Model(kind="model", **named)  # type: ignore[arg-type]
    if is_still(path):
        return Picture(kind="picture", **named)  # type: ignore[arg-type]
    return Video(kind="video", **named)  # type: ignore[arg-type]
