"""Reads Wavefront OBJ, a batch of lines at a time: trimesh needs three times the memory."""

import io
from collections import defaultdict
from pathlib import Path

import numpy as np

from app.loaders.mesh import Material, Mesh, Part, check_triangles, paint_of, upright
from app.loaders.mtl import read_materials

BATCH = 60_000
WIDTHS = {b"v": 6, b"vt": 2, b"vn": 3}  # a vertex may have a colour
NAMES = ("position", "uv", "normal")


class _Rows:
    """Words that become rows of numbers, with NaN or 0 where a row is short."""

    def __init__(self, width: int, kind: type) -> None:
        self.waiting: list[list[bytes]] = []
        self._width, self._kind, self._count = width, kind, 0
        self._done: list[np.ndarray] = []

    def __len__(self) -> int:
        return self._count + len(self.waiting)

    def settle(self) -> None:
        width, none = self._width, b"0" if self._kind is np.int32 else b"nan"
        words = [word or none for row in self.waiting for word in (row + [none] * width)[:width]]
        read = int if self._kind is np.int32 else float
        self._done.append(np.array(list(map(read, words)), self._kind).reshape(-1, width))
        self._count, self.waiting = len(self), []

    def array(self) -> np.ndarray:
        self.settle()
        return np.concatenate(self._done)


def read_obj(path: Path, data: bytes) -> Mesh:
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    check_triangles(data.count(b"\nf ") + data.count(b"\nf\t"))
    try:
        lists, corners, libraries = _parsed(data)
    except OverflowError:
        raise ValueError("a face names a vertex that is not there") from None
    materials = read_materials(path, libraries, corners.keys())
    parts = [_part(lists, rows.array(), materials.get(name)) for name, rows in corners.items()]
    return Mesh.of(parts, upright(parts))


def _parsed(data: bytes) -> tuple[list[np.ndarray], dict[str, _Rows], list[str]]:
    """The lists that faces point into, each material's corners, and the material files."""
    lists = {key: _Rows(width, np.float32) for key, width in WIDTHS.items()}
    corners: dict[str, _Rows] = defaultdict(lambda: _Rows(3, np.int32))
    libraries, material, triangles = [], "", 0
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
    try:
        for line in io.BytesIO(data):
            key, *words = line.split() or [b""]
            words = line.partition(b"#")[0].split()[1:] if b"#" in line else words
            if key == b"f":
                rows, face = corners[material], [word.split(b"/") for word in words]
                if b"-" in line:  # counted back from the newest
                    face = [_counted(corner, [len(r) for r in lists.values()]) for corner in face]
                for index in range(2, len(face)):
                    rows.waiting += face[0], face[index - 1], face[index]
                check_triangles(triangles := triangles + len(face) - 2)
            elif key in lists:
                (rows := lists[key]).waiting.append(words)
            else:
                name = line.strip()[len(key) :].strip().decode(errors="replace")
                material = name if key == b"usemtl" else material
                libraries += [name] if key == b"mtllib" else []
                continue
            if len(rows.waiting) >= BATCH:
                rows.settle()
        for rows in corners.values():
            rows.settle()
        return [rows.array() for rows in lists.values()], corners, libraries
    except ValueError as error:
        raise ValueError(
            str(error) if "limit" in str(error) else f"it is damaged ({error})"
        ) from None


def _counted(corner: list[bytes], counts: list[int]) -> list[bytes]:
    pairs = zip(corner, counts, strict=False)
    return [
        b"%d" % (count + 1 + int(word)) if word.startswith(b"-") else word for word, count in pairs
    ]


def _part(lists: list[np.ndarray], corners: np.ndarray, material: Material | None) -> Part:
    if not ((corners >= (1, 0, 0)).all() and (corners <= [len(rows) for rows in lists]).all()):
        raise ValueError("a face names a vertex that is not there")
    used = [kind for kind in range(3) if corners[:, kind].all()]
    keys = np.zeros(len(corners), np.int64)
    for kind in used:  # each different combination is one vertex
        _, firsts, keys = np.unique(keys * (len(lists[kind]) + 1) + corners[:, kind], True, True)
    vertices = {NAMES[kind]: lists[kind][corners[firsts, kind] - 1] for kind in used}
    vertices["position"], levels = map(np.ascontiguousarray, np.hsplit(vertices["position"], 2))
    if "uv" in vertices:
        vertices["uv"] = (np.nan_to_num(vertices["uv"]) * (1, -1) + (0, 1)).astype(np.float32)
    if len(levels) and np.isfinite(levels).all() and not (material and material.maps):
        vertices["paint"] = paint_of(levels)
        material = Material(colour=(1, 1, 1, 1))
    return Part(vertices, keys.astype(np.uint32).reshape(-1, 3), material or Material())
