"""Reads STL and PLY, through trimesh."""

import io
import logging
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from app.loaders.mesh import (
    OBJECT_FROM_MESH,
    Material,
    Mesh,
    Part,
    check_triangles,
    paint_of,
    upright,
)

logging.getLogger("trimesh").setLevel(logging.CRITICAL)  # its failures arrive as exceptions


def read_stl_or_ply(path: Path, data: bytes) -> Mesh:
    import trimesh

    kind = path.suffix.lower()[1:]
    check_triangles(_declared_triangles(kind, data))
    try:
        load = trimesh.exchange.load.mesh_loaders[kind]
        loaded = load(io.BytesIO(data), file_type=kind, skip_materials=True, fix_texture=False)
        found = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
        parts = [_part(one) for one in found if one.get("faces") is not None and len(one["faces"])]
    except Exception as error:  # trimesh lets whatever its parsing met come through
        raise ValueError(f"it is cut short, damaged, or not {kind.upper()} ({error})") from None
    check_triangles(sum(len(part.triangles) for part in parts))
    return Mesh.of(parts, OBJECT_FROM_MESH.T if kind == "stl" else upright(parts))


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


def _part(found: dict[str, Any]) -> Part:
    from trimesh.geometry import triangulate_quads

    vertices = {"position": found["vertices"], "normal": found.get("vertex_normals")}
    triangles = triangulate_quads(found["faces"]).reshape(-1, 3)
    paint, by_face, material = found.get("vertex_colors"), found.get("face_colors"), Material()
    if paint is None and by_face is not None and len(by_face) == len(triangles):
        vertices = {n: None if v is None else v[triangles.ravel()] for n, v in vertices.items()}
        paint, triangles = np.repeat(by_face, 3, 0), np.arange(triangles.size).reshape(-1, 3)
    if paint is not None:
        vertices["paint"] = paint_of(np.asarray(paint, np.float32))
        material = Material(colour=(1, 1, 1, 1))
    kept = {n: np.ascontiguousarray(v, np.float32) for n, v in vertices.items() if v is not None}
    if kept["position"].shape[1:] != (3,):
        raise ValueError("a vertex lacks a coordinate")
    return Part(kept, np.ascontiguousarray(triangles, np.uint32), material)
