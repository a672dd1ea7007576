"""Reads Wavefront OBJ, a batch of lines at a time: trimesh needs three times the memory."""

import io
from array import array
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.loaders.mesh import (
    LimitError,
    Material,
    Mesh,
    Part,
    check_parts,
    check_triangles,
    origin_near,
    paint_of,
    upright,
)
from hinter.loaders.mtl import MtlMaterial, read_materials
from hinter.loaders.polygons import triangulated

BATCH = 60_000
WIDTHS = {b"v": 6, b"vt": 2, b"vn": 3}  # a vertex may have a colour
NAMES = ("position", "uv0", "normal")


class _Rows:
    """Words that become rows of numbers, with NaN or 0 where a row is short."""

    def __init__(self, width: int, kind: type) -> None:
        self.waiting: list[list[bytes]] = []
        self._width = width
        self._kind = kind
        self._count = 0
        self._done: list[np.ndarray] = []
        self.origin = np.zeros(width)  # which is taken off each row of positions

    def __len__(self) -> int:
        return self._count + len(self.waiting)

    def settle(self) -> None:
        width, none = self._width, b"0" if self._kind is np.int32 else b"nan"
        words = [word or none for row in self.waiting for word in (row + [none] * width)[:width]]
        read = int if self._kind is np.int32 else float
        rows: np.ndarray = np.array(list(map(read, words)), self._kind if read is int else float)
        rows = rows.reshape(-1, width)
        if width == WIDTHS[b"v"] and len(rows):
            if not self._count:
                self.origin[:3] = origin_near(rows[0, :3])
            rows -= self.origin
        self._done.append(rows.astype(self._kind))
        self._count = len(self)
        self.waiting = []

    def array(self) -> np.ndarray:
        self.settle()
        return np.concatenate(self._done)


class _Faces(_Rows):
    """One material's corners, with each face as a fan of triangles."""

    def __init__(self) -> None:
        super().__init__(3, np.int32)
        self.polygons = array("q")  # the first triangle, and the corners, of each larger face

    def add(self, face: list[list[bytes]]) -> None:
        if len(face) > 3:
            self.polygons.extend((len(self) // 3, len(face)))
        for index in range(2, len(face)):
            self.waiting += face[0], face[index - 1], face[index]


class _Parsed(NamedTuple):
    lists: list[np.ndarray]  # that faces point into
    faces: dict[str, _Faces]  # by material
    libraries: list[str]
    origin: np.ndarray


def read_obj(path: Path, data: bytes) -> Mesh:
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    check_triangles(data.count(b"\nf ") + data.count(b"\nf\t"))
    try:
        lists, faces, libraries, origin = _parsed(data)
    except OverflowError:
        raise ValueError("a face names a vertex that is not there") from None
    paints = read_materials(path, libraries, faces.keys())
    parts = [_part(lists, own, paints.get(name)) for name, own in faces.items()]
    return Mesh.of(parts, upright(parts, origin))


def _parsed(data: bytes) -> _Parsed:
    lists = {key: _Rows(width, np.float32) for key, width in WIDTHS.items()}
    faces: dict[str, _Faces] = defaultdict(_Faces)
    libraries, material, triangles = [], "", 0
    group, parts, is_counted = "", set(), False
    rows: _Rows
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
    try:
        for line in io.BytesIO(data):
            key, *words = line.split() or [b""]
            words = line.partition(b"#")[0].split()[1:] if b"#" in line else words
            if key == b"f":
                face = [word.split(b"/") for word in words]
                if b"-" in line:  # counted back from the newest
                    face = [_counted(corner, [len(r) for r in lists.values()]) for corner in face]
                if not is_counted:
                    parts.add((group, material))
                    check_parts(len(parts))
                    is_counted = True
                check_triangles(triangles := triangles + len(face) - 2)
                rows = faces[material]
                rows.add(face)
            elif key in lists:
                (rows := lists[key]).waiting.append(words)
            else:
                name = line.strip()[len(key) :].strip().decode(errors="replace")
                material = name if key == b"usemtl" else material
                group, is_counted = name if key in (b"g", b"o") else group, False
                libraries += [name] if key == b"mtllib" else []
                continue
            if len(rows.waiting) >= BATCH:
                rows.settle()
        for rows in faces.values():
            rows.settle()
        arrays = [rows.array() for rows in lists.values()]
        return _Parsed(arrays, faces, libraries, lists[b"v"].origin[:3])
    except LimitError:
        raise
    except ValueError as error:
        raise ValueError(f"it is damaged ({error})") from None


def _counted(corner: list[bytes], counts: list[int]) -> list[bytes]:
    pairs = zip(corner, counts, strict=False)
    return [
        b"%d" % (count + 1 + int(word)) if word.startswith(b"-") else word for word, count in pairs
    ]


def _part(lists: list[np.ndarray], faces: _Faces, paint: MtlMaterial | None) -> Part:
    corners, (material, scale, offset) = faces.array(), paint or MtlMaterial(Material())
    if not ((corners >= (1, 0, 0)).all() and (corners <= [len(rows) for rows in lists]).all()):
        raise ValueError("a face names a vertex that is not there")
    used = [kind for kind in range(3) if corners[:, kind].all()]
    keys = np.zeros(len(corners), np.int64)
    for kind in used:  # each different combination is one vertex
        _, firsts, keys = np.unique(keys * (len(lists[kind]) + 1) + corners[:, kind], True, True)
    vertices = {NAMES[kind]: lists[kind][corners[firsts, kind] - 1] for kind in used}
    vertices["position"], levels = map(np.ascontiguousarray, np.hsplit(vertices["position"], 2))
    if "uv0" in vertices:
        moved = np.nan_to_num(vertices["uv0"]) * scale + offset
        vertices["uv0"] = (moved * (1, -1) + (0, 1)).astype(np.float32)
    if len(levels) and np.isfinite(levels).all() and not material.maps:
        vertices["paint"] = paint_of(levels)
        material = Material(colour=(1, 1, 1, 1))
    triangles = keys.astype(np.uint32).reshape(-1, 3)
    starts, sizes = np.array(faces.polygons, np.int64).reshape(-1, 2).T
    for size in np.unique(sizes):
        rows = starts[sizes == size, None] + np.arange(size - 2)
        polygons = np.hstack([triangles[rows[:, 0], :2], triangles[rows, 2]])
        triangles[rows] = triangulated(vertices["position"], polygons)
    return Part(vertices, triangles, material)
