"""Loads a 3D model by its suffix, and poses it at its object's size."""

import logging
import struct
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.archives import ZIP_FAULTS, members_of, opened_archive
from hinter.core.errors import HinterError, blaming
from hinter.core.files import read_bytes
from hinter.loaders import gaits
from hinter.loaders.asset import LoadJob, asset_at, load_job
from hinter.loaders.balloon import balloon
from hinter.loaders.gltf import read_gltf
from hinter.loaders.mesh import MAX_FILE_BYTES, OBJECT_FROM_MESH, Mesh, Placement
from hinter.loaders.obj import read_obj
from hinter.loaders.stl_and_ply import read_stl_or_ply
from hinter.scene.objects.model import Balloon, MeshObject, Model
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags

READERS = {".gltf": read_gltf, ".glb": read_gltf, ".obj": read_obj}
READERS |= dict.fromkeys((".stl", ".ply"), read_stl_or_ply)
OTHER_MODELS = (".fbx", ".dae", ".usdz", ".usd", ".blend", ".3ds", ".3mf", ".step", ".stp", ".skp")

log = logging.getLogger(__name__)


class Posed(NamedTuple):
    placements: Sequence[Placement]
    object_from_mesh: np.ndarray
    box_m: np.ndarray  # the lowest and highest corner, in the object's own axes
    clips: tuple[str, ...]


@load_job.register
def _(obj: Model, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((Model, obj.file), partial(read_mesh, obj.file))


@load_job.register
def _(obj: Balloon, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((Balloon, obj.colours), partial(balloon, obj.colours))


def read_mesh(path: Path) -> Mesh:
    what, suffix = f"Cannot read the 3D object {path}", path.suffix.lower()
    if suffix not in (*READERS, ".zip"):
        raise HinterError(f"{what}: Hinter reads {', '.join(READERS)}, and a .zip of one")
    data = read_bytes(path, MAX_FILE_BYTES, what)
    if not data:
        raise HinterError(f"{what}: the file is empty")
    with blaming(what, ValueError, RecursionError, struct.error), np.errstate(all="ignore"):
        try:
            return READERS.get(suffix, _read_archive)(path, data)
        except HinterError as error:  # of a file that it names
            raise ValueError(str(error)) from None


def _read_archive(path: Path, data: bytes) -> Mesh:
    """As sites hand models out: with their textures, and perhaps in several formats."""
    try:
        with opened_archive(data) as archive, tempfile.TemporaryDirectory() as folder:
            if not (names := members_of(archive, list(READERS))):
                others = members_of(archive, [*OTHER_MODELS, ".zip"])
                only = f", only {others[0]}" if others else ""
                raise ValueError(f"it holds no glTF, GLB, OBJ, STL or PLY{only}")
            if len({Path(name).stem for name in names}) > 1:
                log.warning("%s holds %d objects, and only %s is shown", path, len(names), names[0])
            archive.extractall(folder)
            model = Path(archive.extract(names[0], folder))
            return READERS[model.suffix.lower()](model, model.read_bytes())
    except ZIP_FAULTS as error:
        raise ValueError(f"it is a damaged or locked archive ({error})") from None


@asset_at.register
def _(loaded: Mesh, obj: MeshObject, time_s: float) -> Posed:
    clip = getattr(obj, "animation", None)
    if clip and clip not in loaded.clips:
        known = ", ".join(loaded.clips) or "none"
        raise HinterError(f"{obj.id} has no animation named {clip}. It has: {known}")
    with np.errstate(all="ignore"):
        low, high = loaded.box(None)
        scale, origin = obj.size_m / (high - low).max(), (low + high) / 2
        origin[2] = low[2] if obj.standing else origin[2]
        fitted = np.diag([scale, scale, scale, 1])
        fitted[:3, 3] = -origin * scale
        unit_m = scale * obj.scale
        walk = obj.walk(time_s)
        if walk and walk.speed_m_s and clip is None:
            clip = gaits.suited_clip(loaded, walk.speed_m_s / unit_m)
        if walk and clip:
            placements = gaits.walking(loaded, clip, walk, unit_m, time_s)
        else:
            placements = loaded.posed(clip, time_s)
        box_m = np.nan_to_num((loaded.box(clip) - origin) * scale)
        return Posed(placements, fitted @ OBJECT_FROM_MESH, box_m, (*loaded.clips,))
