"""Reads STL and PLY, through trimesh."""

import io
import logging
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from hinter.loaders.mesh import (
    OBJECT_FROM_MESH,
    Material,
    Mesh,
    Part,
    check_parts,
    check_triangles,
    origin_near,
    paint_of,
    upright,
)
from hinter.loaders.polygons import triangulated

logging.getLogger("trimesh").setLevel(logging.CRITICAL)  # its failures arrive as exceptions

log = logging.getLogger(__name__)


def read_stl_or_ply(path: Path, data: bytes) -> Mesh:
    import trimesh

    kind = path.suffix.lower()[1:]
    check_triangles(_declared_triangles(kind, data))
    try:
        load = trimesh.exchange.load.mesh_loaders[kind]
        loaded = load(io.BytesIO(data), file_type=kind, skip_materials=True, fix_texture=False)
        found = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
        found = [one for one in found if one.get("faces") is not None and len(one["faces"])]
        origin = origin_near(found[0]["vertices"][0]) if found else np.zeros(3)
        parts = [_part(one, origin) for one in found]
    except Exception as error:  # trimesh lets whatever its parsing met come through
        if "unexpected length" in str(error):
            raise ValueError(
                "it is cut short, or a binary PLY whose faces differ in their number of corners: "
                "export that with triangles only, or as ASCII"
            ) from None
        raise ValueError(f"it is cut short, damaged, or not {kind.upper()} ({error})") from None
    check_triangles(sum(len(part.triangles) for part in parts))
    check_parts(len(parts))
    if kind == "ply" and b"comment TextureFile" in data[:10_000]:
        log.warning("%s is shown without its texture: export it as GLB or OBJ", path.name)
    return Mesh.of(parts, OBJECT_FROM_MESH.T if kind == "stl" else upright(parts, origin))


def _declared_triangles(kind: str, data: bytes) -> int:
    if kind == "ply":
        counts = dict(re.findall(rb"element (vertex|face) (\d{1,15})", data[:10_000]))
        if int(counts.get(b"vertex", 0)) > len(data):
            raise ValueError("it is cut short: its header promises more vertices")
        return int(counts.get(b"face", 0))
    if facets := data.count(b"endfacet") + data.count(b"ENDFACET"):
        return facets
    (count,) = struct.unpack("<I", data[80:84].ljust(4))
    if len(data) < 84 + 50 * count:
        raise ValueError("it is cut short, or not STL")
    return count


def _triangles(found: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """And the face that each is of. trimesh would fill in the notches of faces of mixed sizes."""
    faces = found["faces"]
    listed = found.get("metadata", {}).get("_ply_raw", {}).get("face", {}).get("data")
    if isinstance(listed, dict):
        faces = listed.get("vertex_indices", listed.get("vertex_index"))
    is_mixed = np.ndim(faces[0]) and getattr(faces, "ndim", 1) == 1
    sizes = np.array([*map(len, faces)]) if is_mixed else np.full(len(faces), len(faces[0]))
    triangles, owners = [], []
    for size in np.unique(sizes[sizes > 2]):
        which = np.flatnonzero(sizes == size)
        polygons = np.array([faces[index] for index in which]) if is_mixed else faces
        if size > 3:
            polygons = triangulated(found["vertices"], polygons.astype(np.int64))
        triangles.append(polygons.reshape(-1, 3))
        owners.append(which.repeat(size - 2))
    return np.concatenate(triangles), np.concatenate(owners)


def _part(found: dict[str, Any], origin: np.ndarray) -> Part:
    vertices = {
        "position": found["vertices"] - origin.astype(found["vertices"].dtype),
        "normal": found.get("vertex_normals"),
    }
    triangles, owners = _triangles(found)
    paint, by_face, material = found.get("vertex_colors"), found.get("face_colors"), Material()
    if paint is None and by_face is not None and len(by_face) > owners.max():
        vertices = {n: None if v is None else v[triangles.ravel()] for n, v in vertices.items()}
        paint, triangles = by_face[owners.repeat(3)], np.arange(triangles.size).reshape(-1, 3)
    if paint is not None:
        vertices["paint"] = paint_of(np.asarray(paint, np.float32))
        material = Material(colour=(1, 1, 1, 1))
    kept = {n: np.ascontiguousarray(v, np.float32) for n, v in vertices.items() if v is not None}
    if kept["position"].shape[1:] != (3,):
        raise ValueError("a vertex lacks a coordinate")
    return Part(kept, np.ascontiguousarray(triangles, np.uint32), material)
