"""Builds a binary glTF 2.0 file: its lists, its buffer, and one animation of its nodes."""

import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from hinter.core.writing import writing

GLTF_AXES = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # x right, y up, z back, in Hinter's
COMPONENTS = {"<f4": 5126, "<u4": 5125, "<u2": 5123}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
STILL = 1e-6  # of a value, or of 1: what changes less gets no animation


class GltfWriter:
    """Its animation has a key at each of `times_s`."""

    def __init__(self, times_s: np.ndarray) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.roots: list[int] = []
        self._times_s = times_s
        self._times: int | None = None
        self._animation: dict[str, list[Any]] = {"channels": [], "samplers": []}
        self._chunks: list[bytes] = []
        self._length = 0

    def add(self, kind: str, **item: Any) -> int:
        """Returns its index in that list."""
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", buffer=0, byteOffset=self._length, byteLength=len(data))
        self._chunks.append(data + bytes(-len(data) % 4))
        self._length += len(self._chunks[-1])
        return index

    def accessor(self, values: np.ndarray, kind: str = "<f4", bounded: bool = False) -> int:
        """Positions and times must be `bounded`."""
        rows = np.asarray(values, kind).reshape(len(values), -1)
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if bounded else {}
        return self.add(
            "accessors",
            bufferView=self.view(rows.tobytes()),
            componentType=COMPONENTS[kind],
            count=len(rows),
            type=TYPES[rows.shape[1]],
            **bounds,
        )

    def node(self, name: str, poses: np.ndarray, **more: Any) -> int:
        """`poses` are 4 × 4 in glTF's axes: one for each time, or one in all. Shear is lost."""
        index = self.add("nodes", name=name, **more)
        scales = np.linalg.norm(poses[:, :3, :3], axis=1)
        scales[:, 0] *= np.where(np.linalg.det(poses[:, :3, :3]) < 0, -1, 1)
        rotations = poses[:, :3, :3] / np.where(scales == 0, 1, scales)[:, None]
        self.animate(index, "translation", poses[:, :3, 3])
        self.animate(index, "rotation", quaternions(rotations))
        self.animate(index, "scale", scales)
        return index

    def animate(self, node: int, path: str, values: np.ndarray) -> None:
        """The node rests at the first of the values."""
        self.lists["nodes"][node][path] = values[0].tolist()
        if np.allclose(values, values[0], STILL, STILL):
            return
        if self._times is None:
            self._times = self.accessor(self._times_s, bounded=True)
        output = self.accessor(values.ravel() if path == "weights" else values)
        samplers = self._animation["samplers"]
        target = {"node": node, "path": path}
        self._animation["channels"].append({"sampler": len(samplers), "target": target})
        samplers.append({"input": self._times, "output": output})

    def write(self, path: Path) -> None:
        document = {
            "asset": {"version": "2.0", "generator": "Hinter"},
            "scene": 0,
            "scenes": [{"nodes": self.roots}],
            "animations": [self._animation] if self._times is not None else [],
            "buffers": [{"byteLength": self._length}] if self._length else [],
            **self.lists,
        }
        text = json.dumps({key: value for key, value in document.items() if value != []}).encode()
        text += b" " * (-len(text) % 4)
        chunks = [struct.pack("<I4s", len(text), b"JSON"), text]
        if self._length:
            chunks += [struct.pack("<I4s", self._length, b"BIN\0"), *self._chunks]
        with writing(path) as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, chunks))))
            file.writelines(chunks)


def in_gltf_axes(poses: np.ndarray) -> np.ndarray:
    """Of poses that go from Hinter's axes to Hinter's."""
    axes = np.eye(4)
    axes[:3, :3] = GLTF_AXES
    return axes.T @ poses @ axes


def quaternions(rotations: np.ndarray) -> np.ndarray:
    """N × x, y, z and w, of the nearest true rotations (Bar-Itzhack, 2000).

    Each is on the side of the one before, so that a player interpolates the short way round.
    """
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    symmetric = [
        [xx - yy - zz, yx + xy, zx + xz, zy - yz],
        [yx + xy, yy - xx - zz, zy + yz, xz - zx],
        [zx + xz, zy + yz, zz - xx - yy, yx - xy],
        [zy - yz, xz - zx, yx - xy, xx + yy + zz],
    ]
    found = np.linalg.eigh(np.transpose(symmetric, (2, 0, 1)))[1][..., -1]
    before = np.vstack([(0, 0, 0, 1), found[:-1]])
    return found * np.cumprod(np.where((found * before).sum(axis=1) < 0, -1, 1))[:, None]
