"""Writes a model's parts, materials and textures into a glTF file."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from hinter.core import space
from hinter.loaders.mesh import Material, Part, Placement, Texture
from hinter.output.gltf_writer import GltfWriter

ATTRIBUTES = {"position": "POSITION", "normal": "NORMAL", "paint": "COLOR_0"}
ATTRIBUTES |= {f"uv{number}": f"TEXCOORD_{number}" for number in range(5)}
NEAREST, LINEAR = 9728, 9729


class MeshWriter:
    """Whatever several meshes share is written once."""

    def __init__(self, gltf: GltfWriter) -> None:
        self._gltf = gltf
        self._meshes: dict[object, int] = {}
        self._materials: dict[Material, int] = {}
        self._textures: dict[Texture, int] = {}

    def mesh(self, name: str, parts: Sequence[Part], is_skinned: bool = False) -> int:
        key = *parts, is_skinned
        if key not in self._meshes:
            primitives = [self._primitive(part, is_skinned) for part in parts]
            self._meshes[key] = self._gltf.add("meshes", name=name, primitives=primitives)
        return self._meshes[key]

    def _primitive(self, part: Part, is_skinned: bool) -> dict[str, Any]:
        gltf = self._gltf
        attributes = self._attributes(part.vertices)
        if is_skinned:
            attributes["JOINTS_0"] = gltf.accessor(part.vertices["joints"], "<u2")
            attributes["WEIGHTS_0"] = gltf.accessor(part.vertices["weights"])
        primitive = {
            "attributes": attributes,
            "indices": gltf.accessor(part.triangles.ravel(), "<u4"),
            "material": self._material(part.material),
        }
        targets = [
            self._attributes(dict(zip(part.morphs, offsets, strict=True)))
            for offsets in zip(*part.morphs.values(), strict=True)
        ]
        return primitive | ({"targets": targets} if targets else {})

    def _attributes(self, vertices: Any) -> dict[str, int]:
        return {
            ATTRIBUTES[name]: self._gltf.accessor(rows, bounded=name == "position")
            for name, rows in vertices.items()
            if name in ATTRIBUTES
        }

    def _material(self, material: Material) -> int:
        if material in self._materials:
            return self._materials[material]

        def mapped(key: str, name: str, **more: float) -> dict[str, Any]:
            if name not in material.maps:
                return {}
            use = {"index": self._texture(material.maps[name]), **more}
            return {key: use | {"texCoord": material.uv_sets.get(name, 0)}}

        strength = float(max(*material.emissive, 1))
        extensions: dict[str, Any] = {"KHR_materials_unlit": {}} if material.unlit else {}
        if strength > 1:
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}
        used = self._gltf.lists["extensionsUsed"]
        used += [name for name in extensions if name not in used]
        self._materials[material] = self._gltf.add(
            "materials",
            pbrMetallicRoughness={
                "baseColorFactor": np.clip(material.colour, 0.0, 1.0).tolist(),
                "metallicFactor": float(material.metallic),
                "roughnessFactor": float(material.roughness),
                **mapped("baseColorTexture", "colour_map"),
                **mapped("metallicRoughnessTexture", "metal_rough_map"),
            },
            emissiveFactor=np.divide(material.emissive, strength).tolist(),
            alphaMode=material.alpha,
            doubleSided=material.two_sided,
            **({"alphaCutoff": material.cutoff} if material.alpha == "MASK" else {}),
            **({"extensions": extensions} if extensions else {}),
            **mapped("normalTexture", "normal_map", scale=material.normal_scale),
            **mapped("occlusionTexture", "occlusion_map", strength=material.occlusion_strength),
            **mapped("emissiveTexture", "emissive_map"),
        )
        return self._materials[material]

    def _texture(self, texture: Texture) -> int:
        if texture not in self._textures:
            gltf = self._gltf
            Image.fromarray(texture.pixels).save(file := io.BytesIO(), "PNG", compress_level=2)
            image = gltf.add("images", bufferView=gltf.view(file.getvalue()), mimeType="image/png")
            across, down = texture.wrap
            enlarging = NEAREST if texture.nearest else LINEAR
            sampler = gltf.add("samplers", wrapS=across, wrapT=down, magFilter=enlarging)
            self._textures[texture] = gltf.add("textures", source=image, sampler=sampler)
        return self._textures[texture]


def baked(placement: Placement) -> Part:
    """Returns its part with the vertices where the placement has them. It must be rigid."""
    part = placement.part
    pose = placement.mesh_from_part
    vertices = dict(part.vertices) | {"position": space.moved(part.vertices["position"], pose)}
    if "normal" in vertices:
        normals = vertices["normal"] @ np.linalg.pinv(pose[:3, :3])
        vertices["normal"] = normals / np.maximum(np.linalg.norm(normals, axis=1)[:, None], 1e-30)
    triangles = part.triangles[:, ::-1] if np.linalg.det(pose[:3, :3]) < 0 else part.triangles
    return replace(part, vertices=vertices, triangles=triangles)
