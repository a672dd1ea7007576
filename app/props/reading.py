"""From a file to the kind of object that shows it, and from an object to what it is drawn from."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from app.errors import HinterError, blaming
from app.files import read_bytes
from app.props.balloon import balloon
from app.props.faces import Face, Film, face_of, text_face
from app.props.gltf import read_gltf
from app.props.mesh import MAX_FILE_BYTES, OBJECT_FROM_MESH, Mesh, Placement
from app.props.obj import read_obj
from app.props.pictures import read_picture
from app.props.stl_and_ply import read_stl_or_ply
from app.scene.card import Flat, Picture, Text, Video
from app.scene.model import Balloon, Model, Solid
from app.sources import photo

READERS = {".gltf": read_gltf, ".glb": read_gltf, ".obj": read_obj}
READERS |= dict.fromkeys((".stl", ".ply"), read_stl_or_ply)
OTHER_MODELS = (".fbx", ".dae", ".usdz", ".usd", ".blend", ".3ds", ".3mf", ".step", ".stp", ".skp")
Loaded = Mesh | Face | Film


class Posed(NamedTuple):
    placements: Sequence[Placement]
    object_from_mesh: np.ndarray
    box_m: np.ndarray  # the lowest and highest corner, in the object's own axes
    clips: tuple[str, ...]


def object_for(path: Path) -> Model | Picture | Video:
    suffix, named = path.suffix.lower(), {"id": path.stem, "file": path}
    if suffix in OTHER_MODELS:
        raise HinterError(f"Cannot read the model {path}: export it as GLB, OBJ, STL or PLY")
    if suffix in READERS:
        return Model(kind="model", **named)  # type: ignore[arg-type]
    if suffix in photo.SUFFIXES:
        return Picture(kind="picture", **named)  # type: ignore[arg-type]
    return Video(kind="video", **named)  # type: ignore[arg-type]


def recipe(thing: Solid | Flat) -> tuple[Any, ...]:
    """What its loading depends on."""
    keys = ("kind", "file", "text", "colour", "font", "colours")
    own = (thing.id,) if isinstance(thing, Video) else ()  # each plays at its own pace
    return (*own, *(getattr(thing, key, None) for key in keys))


def load(thing: Solid | Flat) -> Loaded:
    match thing:
        case Model():
            return read_mesh(thing.file)
        case Balloon():
            return balloon(thing.colours)
        case Picture():
            return face_of(read_picture(thing.file))
        case Video():
            return Film(thing.file)
    assert isinstance(thing, Text)
    return text_face(thing)


def read_mesh(path: Path) -> Mesh:
    what, suffix = f"Cannot read the model {path}", path.suffix.lower()
    if suffix not in READERS:
        raise HinterError(f"{what}: Hinter reads {', '.join(READERS)}")
    data = read_bytes(path, MAX_FILE_BYTES, what)
    if not data:
        raise HinterError(f"{what}: the file is empty")
    with blaming(what, ValueError, RecursionError, struct.error), np.errstate(all="ignore"):
        try:
            return READERS[suffix](path, data)
        except HinterError as error:  # of a file that it names
            raise ValueError(str(error)) from None


def shown(thing: Solid | Flat, loaded: Loaded, time_s: float) -> Posed | Face:
    if not isinstance(loaded, Mesh):
        return loaded.at(time_s) if isinstance(loaded, Film) else loaded
    assert isinstance(thing, Solid)
    clip = thing.animation if isinstance(thing, Model) else None
    if clip and clip not in loaded.clips:
        known = ", ".join(loaded.clips) or "none"
        raise HinterError(f"{thing.id} has no animation named {clip}. It has: {known}")
    with np.errstate(all="ignore"):
        low, high = loaded.box(None)
        scale, origin = thing.size_m / (high - low).max(), (low + high) / 2
        origin[2] = low[2] if thing.standing else origin[2]
        fitted = np.diag([scale, scale, scale, 1])
        fitted[:3, 3] = -origin * scale
        box_m = np.nan_to_num((loaded.box(clip) - origin) * scale)
        return Posed(loaded.posed(clip, time_s), fitted @ OBJECT_FROM_MESH, box_m, (*loaded.clips,))
