"""The container of a glTF 2.0 or GLB file: its JSON, its buffers and its accessors."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from hinter.core.files import beside, read_bytes
from hinter.loaders.mesh import MAX_FILE_BYTES

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MAX_JSON_BYTES = 150_000_000
MAX_NUMBERS = 120_000_000  # in all accessors, however often they share one buffer


class Gltf:
    def __init__(self, path: Path, data: bytes) -> None:
        self._path, self._binary = path, memoryview(b"")
        if data[:4] == b"glTF":
            version, length, text_length = struct.unpack_from("<3I", data, 4)
            if version != 2:
                raise ValueError(f"it is glTF {version}, and Hinter reads glTF 2")
            if length > len(data):
                raise ValueError("it is cut short")
            self._binary = memoryview(data)[28 + text_length :]
            data = data[20 : 20 + text_length]
        if len(data) > MAX_JSON_BYTES:
            raise ValueError(f"its JSON is over the limit of {MAX_JSON_BYTES // 10**6} MB")
        try:
            self.json: dict[str, Any] = json.loads(data)
        except ValueError as error:
            raise ValueError(f"it is cut short, or not glTF ({error})") from None
        if not str(version := self.json["asset"]["version"]).startswith("2"):
            raise ValueError(f"it is glTF {version}, and Hinter reads glTF 2")
        self._buffers: dict[int, memoryview] = {}
        self._numbers = self._bytes = 0

    def item(self, kind: str, index: Any) -> Any:
        items = self.json.get(kind, ())
        if type(index) is not int or not 0 <= index < len(items):
            raise ValueError(f"it names {kind}[{str(index)[:20]}], which is not there")
        return items[index]

    def linked(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        data = read_bytes(beside(self._path, unquote(uri)), MAX_FILE_BYTES, unquote(uri)[:200])
        self._bytes += len(data)
        if self._bytes > 2 * MAX_FILE_BYTES:
            raise ValueError(f"its files are over the limit of {2 * MAX_FILE_BYTES // 10**6} MB")
        return data

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if view["buffer"] not in self._buffers:
            uri = self.item("buffers", view["buffer"]).get("uri")
            self._buffers[view["buffer"]] = memoryview(self.linked(uri)) if uri else self._binary
        part = self._buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(part) != view["byteLength"]:
            raise ValueError("one of its buffers is cut short")
        return part

    def reserve(self, numbers: int) -> None:
        self._numbers += max(numbers, 0)
        if self._numbers > MAX_NUMBERS:
            raise ValueError(f"it holds over the limit of {MAX_NUMBERS // 10**6} million numbers")

    def rows(self, index: int) -> np.ndarray:
        """An accessor's values. Normalised integers become fractions."""
        accessor = self.item("accessors", index)
        shape = int(accessor["count"]), WIDTHS[accessor["type"]]
        self.reserve(shape[0] * shape[1])
        kind = TYPES[accessor["componentType"]]
        values = self._array(accessor, kind, shape) if "bufferView" in accessor else None
        values = np.zeros(shape, kind) if values is None else values.copy()
        if sparse := accessor.get("sparse"):
            where, count = sparse["indices"], sparse["count"]
            places = self._array(where, TYPES[where["componentType"]], (count, 1))[:, 0]
            values[places] = self._array(sparse["values"], kind, (count, shape[1]))
        return as_fractions(values) if accessor.get("normalized") else values

    def _array(self, owner: dict[str, Any], kind: str, shape: tuple[int, int]) -> np.ndarray:
        size = np.dtype(kind).itemsize
        stride = self.item("bufferViews", owner["bufferView"]).get("byteStride") or size * shape[1]
        data, start = self.view(owner["bufferView"]), owner.get("byteOffset", 0)
        end = start + stride * (shape[0] - 1) + size * shape[1]
        if min(start, stride, shape[0]) < 0 or end > len(data):
            raise ValueError("an accessor reaches beyond its buffer")
        return np.ndarray(shape, kind, data, start, (stride, size))


def as_fractions(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        return values
    return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
