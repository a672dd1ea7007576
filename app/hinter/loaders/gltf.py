"""Reads glTF 2.0 and GLB. Nothing is fetched: a URL in the file is refused."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hinter.loaders.gltf_file import Gltf, as_fractions
from hinter.loaders.gltf_materials import Materials, coordinates_for
from hinter.loaders.gltf_nodes import Nodes, shown_nodes
from hinter.loaders.mesh import Mesh, Part, check_parts, check_triangles

TRIANGLES, STRIP, FAN = 4, 5, 6
DRACO = "KHR_draco_mesh_compression"
# Without the others that begin like these, a model looks plainer, but is whole.
UNDERSTOOD = (
    DRACO,
    "KHR_mesh_quantization",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_materials_",
    "KHR_lights_",
)
HONOURED = (
    DRACO, "KHR_mesh_quantization", "KHR_texture_", "EXT_texture_", "KHR_xmp",
    "KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness",
)  # fmt: skip
WIDTHS = {"position": 3, "normal": 3, "paint": 4, "joints": 4, "weights": 4}

log = logging.getLogger(__name__)


def read_gltf(path: Path, data: bytes) -> Mesh:
    try:
        return _read(Gltf(path, data), path)
    except KeyError as error:
        raise ValueError(f"it is damaged: {str(error)[:60]} is missing or not known") from None
    except (IndexError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"it is damaged: a value is of the wrong kind ({error})") from None


def _read(gltf: Gltf, path: Path) -> Mesh:
    for name in gltf.json.get("extensionsRequired", ()):
        if not name.startswith(UNDERSTOOD):
            raise ValueError(f"it needs {name}, which Hinter lacks: export it without that")
    shown = shown_nodes(gltf)
    meshes = [node["mesh"] for n in shown if "mesh" in (node := gltf.item("nodes", n))]
    _check_size(gltf, meshes)
    materials = Materials(gltf, path)

    @cache
    def parts_of(mesh: int) -> list[Part]:
        parts = (_part(gltf, primitive, materials) for primitive in _surfaces(gltf, mesh))
        return [part for part in parts if len(part.triangles)]

    nodes = Nodes(gltf, shown, parts_of)
    mesh = Mesh(nodes.posed, {name: clip.length_s for name, clip in nodes.clips.items()})
    if left_out := _left_out(gltf, meshes):
        log.warning("%s is shown without %s", path.name, ", ".join(left_out)[:400])
    return mesh


def _left_out(gltf: Gltf, meshes: list[int]) -> list[str]:
    primitives = [one for mesh in {*meshes} for one in gltf.item("meshes", mesh)["primitives"]]
    has = {
        "its points and lines": any(one.get("mode", 4) < TRIANGLES for one in primitives),
        "any joint past a vertex's fourth": any("JOINTS_1" in p["attributes"] for p in primitives),
        "its other scenes": len(gltf.json.get("scenes", ())) > 1,
    }
    extensions = [n for n in gltf.json.get("extensionsUsed", ()) if not n.startswith(HONOURED)]
    return [*extensions, *(what for what, is_there in has.items() if is_there)]


def _surfaces(gltf: Gltf, mesh: int) -> list[dict[str, Any]]:
    primitives = gltf.item("meshes", mesh)["primitives"]
    return [
        p for p in primitives if p.get("mode", 4) >= TRIANGLES and "POSITION" in p["attributes"]
    ]


def _check_size(gltf: Gltf, meshes: list[int]) -> None:
    """From the JSON alone, before any buffer is read."""
    parts, triangles = 0, 0.0
    for primitive in (p for mesh in meshes for p in _surfaces(gltf, mesh)):
        corners = gltf.item(
            "accessors", primitive.get("indices", primitive["attributes"]["POSITION"])
        )
        triangles += max(corners["count"], 0) / (3 if primitive.get("mode", 4) == TRIANGLES else 1)
        check_parts(parts := parts + 1)
    check_triangles(triangles)


def _part(gltf: Gltf, primitive: dict[str, Any], materials: Materials) -> Part:
    given: dict[str, np.ndarray] = {}
    corners = None
    if packed := primitive.get("extensions", {}).get(DRACO):
        given, corners = _unpacked(gltf, packed, primitive["attributes"])
    elif "indices" in primitive:
        corners = gltf.rows(primitive["indices"])
    given |= {
        n: gltf.rows(i) for n, i in primitive["attributes"].items() if n not in (*given, "TANGENT")
    }
    material, uses = materials.at(primitive.get("material"))
    vertices = {name: coordinates_for(use, given) for name, use in uses.items()}
    vertices |= {"position": given["POSITION"], "normal": given.get("NORMAL")}
    if "COLOR_0" in given:
        paint = as_fractions(given["COLOR_0"])
        vertices["paint"] = np.pad(paint, [(0, 0), (0, 4 - paint.shape[1])], constant_values=1)
    if {"JOINTS_0", "WEIGHTS_0"} <= given.keys():
        weights = as_fractions(given["WEIGHTS_0"])
        weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        vertices |= {"joints": given["JOINTS_0"], "weights": weights}
    kept = {n: np.ascontiguousarray(v, np.float32) for n, v in vertices.items() if v is not None}
    if odd := [name for name, rows in kept.items() if rows.shape[1] != WIDTHS.get(name, 2)]:
        raise ValueError(f"its vertices' {odd[0]} has the wrong number of values")
    corners = np.arange(len(kept["position"])) if corners is None else corners.ravel()
    triangles = _triangles(corners.astype(np.uint32), primitive.get("mode", TRIANGLES))
    return Part(kept, triangles, material, _morphs(gltf, primitive.get("targets", ()), kept))


def _triangles(corners: np.ndarray, mode: int) -> np.ndarray:
    if mode == TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    if mode == FAN:
        triangles[:, 0] = corners[:1]
    else:
        triangles[1::2, 1:] = triangles[1::2, :0:-1].copy()
    return triangles


def _morphs(gltf: Gltf, targets: Any, vertices: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    morphs: dict[str, np.ndarray] = {}
    for name in ("position", "normal"):
        if name in vertices and any(name.upper() in target for target in targets):
            gltf.reserve(
                sum(name.upper() not in target for target in targets) * vertices[name].size
            )
            none = np.zeros_like(vertices[name])
            stack = [gltf.rows(t[name.upper()]) if name.upper() in t else none for t in targets]
            if any(rows.shape != none.shape for rows in stack):
                raise ValueError("a morph target does not match its vertices")
            morphs[name] = np.array(stack, np.float32)
    return morphs


def _unpacked(
    gltf: Gltf, packed: dict[str, Any], accessors: dict[str, int]
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    import DracoPy

    data = bytes(gltf.view(packed["bufferView"]))
    try:
        mesh = DracoPy.decode(data)
        check_triangles(len(mesh.faces))
    except (DracoPy.FileTypeException, DracoPy.EncodingFailedException, MemoryError) as error:
        raise ValueError(f"its Draco data is damaged ({error})") from None
    attributes = {}
    for name, number in packed["attributes"].items():
        values = np.asarray(mesh.get_attribute_by_unique_id(number)["data"])
        scaled = gltf.item("accessors", accessors[name]).get("normalized")
        attributes[name] = as_fractions(values) if scaled else values
    return attributes, np.asarray(mesh.faces)
