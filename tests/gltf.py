"""Builds small glTF files with known answers."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

SQUARE = np.float32([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
UV = np.float32([(0, 1), (1, 1), (1, 0), (0, 0)])
CODES = {"float32": 5126, "uint8": 5121, "uint16": 5123, "uint32": 5125}
KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def unlit(*colour, **more):
    pbr = {"baseColorFactor": colour} | more.pop("pbr", {})
    return {"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_unlit": {}}, **more}


class Builder:
    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        start, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def rows(self, values, kind="float32", **more):
        values = np.asarray(values, kind).reshape(len(values), -1)
        about = {"componentType": CODES[kind], "count": len(values), "type": KINDS[values.shape[1]]}
        return self.add("accessors", bufferView=self.view(values.tobytes()), **about, **more)

    def texture(self, pixels, **sampler):
        Image.fromarray(np.uint8(pixels)).save(file := io.BytesIO(), "PNG")
        image = self.add("images", bufferView=self.view(file.getvalue()), mimeType="image/png")
        return {
            "index": self.add("textures", source=image, sampler=self.add("samplers", **sampler))
        }

    def square(self, material=None, points=SQUARE, node=None, attributes=None, **primitive):
        """A node with a square that faces the viewer."""
        given = {"POSITION": self.rows(points), "TEXCOORD_0": self.rows(UV)} | (attributes or {})
        primitive = {
            "attributes": given,
            "indices": self.rows([0, 1, 2, 0, 2, 3], "uint16"),
        } | primitive
        if material:
            primitive["material"] = self.add("materials", **material)
        return self.add("nodes", mesh=self.add("meshes", primitives=[primitive]), **(node or {}))

    def animate(self, node, path, times, values, interpolation="LINEAR", name=None):
        sampler = {
            "input": self.rows(times),
            "output": self.rows(values),
            "interpolation": interpolation,
        }
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", samplers=[sampler], channels=[channel], name=name)

    def rigged(self):
        """A square whose upper edge follows a joint, which moves two units right in a second."""
        joints = [self.add("nodes"), self.add("nodes")]
        skin = self.add("skins", joints=joints, inverseBindMatrices=self.rows([np.eye(4)] * 2))
        attributes = {
            "JOINTS_0": self.rows([(0, 0, 0, 0)] * 2 + [(1, 0, 0, 0)] * 2, "uint8"),
            "WEIGHTS_0": self.rows([(255, 0, 0, 0)] * 4, "uint8", normalized=True),
        }
        self.square(unlit(1, 0, 0, 1), node={"skin": skin}, attributes=attributes)
        self.animate(joints[1], "translation", [0, 1], [(0, 0, 0), (2, 0, 0)], name="Lean")
        return self

    def whole(self):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.loads(
            json.dumps({"buffers": [{"byteLength": len(self.data), "uri": uri}]} | self.json)
        )

    def write(self, path):
        if path.suffix.lower() == ".gltf":
            path.write_text(json.dumps(self.whole()))
            return path
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}]} | self.json).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.data), b"BIN\0") + self.data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return path
