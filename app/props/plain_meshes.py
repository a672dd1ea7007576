"""Reads OBJ with its materials, STL and PLY, through trimesh."""

import io
import logging
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from app.colour import linear_from_srgb
from app.errors import HinterError
from app.files import beside, read_bytes
from app.props.mesh import OBJECT_FROM_MESH, Material, Mesh, Part, Texture, check_triangles
from app.props.pictures import MAX_BYTES, as_map, decoded_map, side_for

log = logging.getLogger(__name__)
logging.getLogger("trimesh").setLevel(logging.CRITICAL)  # its failures arrive as exceptions


class _SideFiles:
    """Finds an OBJ's materials and textures, and tells of those that trimesh would skip."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, name: str) -> bytes:
        name = re.sub(r"^(-\w+\s+(?:(?:[-\d.]+|on|off)\s+)+)+", "", name.strip()).strip('"')
        try:
            data = read_bytes(beside(self._path, name), MAX_BYTES, name)
            if name.lower().endswith(".mtl"):
                return data
            try:
                decoded_map(data, 1)
            except HinterError as error:
                raise HinterError(f"{name}: {error}") from None
        except (HinterError, ValueError) as error:
            log.warning("%s is shown without a material or texture. %s", self._path.name, error)
            raise FileNotFoundError(name) from None
        return data

    __getitem__ = get


def read_plain(path: Path, data: bytes) -> Mesh:
    import trimesh

    kind = path.suffix.lower()[1:]
    if kind == "obj":  # trimesh knows a line only by its first letters and one space
        data = data.replace(b"\t", b" ")
        data = re.sub(rb"\n +", b"\n", data) if b"\n " in data else data
    check_triangles(_declared_triangles(kind, data))
    try:
        side_files: Any = _SideFiles(path)
        loaded = trimesh.exchange.load.mesh_loaders[kind](
            io.BytesIO(data), file_type=kind, resolver=side_files
        )
        found = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
        parts = [_part(one, side_for(len(found))) for one in found if len(one.get("faces", ()))]
    except Exception as error:  # trimesh lets whatever its parsing met come through
        raise ValueError(f"it is cut short, damaged, or not {kind.upper()} ({error})") from None
    check_triangles(sum(len(part.triangles) for part in parts))
    return Mesh.of(parts, OBJECT_FROM_MESH.T if kind == "stl" or _stands_on_z(parts) else None)


def _declared_triangles(kind: str, data: bytes) -> int:
    if kind == "obj":
        return data.count(b"\nf ")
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


def _stands_on_z(parts: list[Part]) -> bool:
    """These formats do not say which way is up, but models are mostly made standing on 0."""
    if not parts:
        return False
    low = np.min([part.vertices["position"].min(axis=0) for part in parts], axis=0)
    high = np.max([part.vertices["position"].max(axis=0) for part in parts], axis=0)
    on_floor = np.abs(low) < 0.02 * (high - low)
    return bool(on_floor[2] and not on_floor[1])


def _part(found: dict[str, Any], side_px: int) -> Part:
    from trimesh.geometry import triangulate_quads

    vertices = {"position": found["vertices"], "normal": found.get("vertex_normals")}
    triangles = triangulate_quads(found["faces"]).reshape(-1, 3)
    visual, material, paint = found.get("visual"), Material(), found.get("vertex_colors")
    if getattr(visual, "uv", None) is not None:
        vertices["uv"] = visual.uv * (1, -1) + (0, 1)  # type: ignore[union-attr]
    if given := getattr(visual, "material", None):
        material = _material(given, side_px, textured="uv" in vertices)
    by_face = found.get("face_colors")
    if paint is None and by_face is not None and len(by_face) == len(triangles):
        vertices = {n: None if v is None else v[triangles.ravel()] for n, v in vertices.items()}
        paint, triangles = np.repeat(by_face, 3, 0), np.arange(triangles.size).reshape(-1, 3)
    if paint is not None:
        levels = np.asarray(paint, np.float32)[:, :3] / (255 if np.max(paint) > 1 else 1)
        vertices["paint"] = np.pad(linear_from_srgb(levels), [(0, 0), (0, 1)], constant_values=1)
        material = material if material.maps else Material(colour=(1, 1, 1, 1))
    kept = {n: np.ascontiguousarray(v, np.float32) for n, v in vertices.items() if v is not None}
    if kept["position"].shape[1:] != (3,):
        raise ValueError("a vertex lacks a coordinate")
    return Part(kept, np.ascontiguousarray(triangles, np.uint32), material)


def _material(given: Any, side_px: int, textured: bool) -> Material:
    """`Tr` is ignored, since exporters disagree on whether 1 is clear or opaque."""
    real = given.image is not None and given.image.format  # trimesh makes up a grey one
    maps = {"colour_map": Texture(as_map(given.image, side_px))} if real and textured else {}
    if not maps and "kd" not in given.kwargs:
        return Material()
    opacity = float(np.ravel(given.kwargs.get("d", 1))[-1]) or 1.0
    cut_out = any(texture.pixels[..., 3].min() < 128 for texture in maps.values())
    return Material(
        colour=(*(np.ones(3) if maps else linear_from_srgb(given.diffuse[:3] / 255)), opacity),
        roughness=float(np.clip((2 / (abs(given.glossiness) + 2)) ** 0.25, 0.25, 0.8)),
        maps=maps,
        alpha="BLEND" if opacity < 1 else "MASK" if cut_out else "OPAQUE",
    )
