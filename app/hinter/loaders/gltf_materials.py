"""glTF's materials and textures. A texture that cannot be read is reported and left out."""

import logging
import math
from pathlib import Path
from typing import Any

import numpy as np

from hinter.core.errors import HinterError
from hinter.loaders.gltf_file import Gltf
from hinter.loaders.mesh import CLAMP, MIRRORED, REPEAT, Material, Texture
from hinter.loaders.pictures import decoded_map, side_for

WRAPS = (REPEAT, CLAMP, MIRRORED)
NEAREST = 9728
log = logging.getLogger(__name__)


class Materials:
    def __init__(self, gltf: Gltf, path: Path) -> None:
        self._gltf = gltf
        self._path = path
        self._images: dict[int, np.ndarray | None] = {}
        self._textures: dict[tuple[Any, ...], Texture] = {}
        self._made: dict[int, tuple[Material, dict[str, Any]]] = {}

    def at(self, index: int | None) -> tuple[Material, dict[str, Any]]:
        """The material, and how each of its sets of texture coordinates is laid on."""
        if index is None:  # glTF's own default is bare metal, which shows a shape badly
            return Material(), {}
        if index not in self._made:
            self._made[index] = self._read(self._gltf.item("materials", index))
        return self._made[index]

    def _read(self, given: dict[str, Any]) -> tuple[Material, dict[str, Any]]:
        more, pbr = given.get("extensions", {}), given.get("pbrMetallicRoughness", {})
        if (older := more.get("KHR_materials_pbrSpecularGlossiness")) and not pbr:
            pbr = {
                "baseColorFactor": older.get("diffuseFactor", (1, 1, 1, 1)),
                "baseColorTexture": older.get("diffuseTexture"),
                "metallicFactor": 0,
                "roughnessFactor": 1 - 0.6 * older.get("glossinessFactor", 1),
            }
        uses = {
            "colour_map": pbr.get("baseColorTexture"),
            "metal_rough_map": pbr.get("metallicRoughnessTexture"),
            "normal_map": given.get("normalTexture"),
            "emissive_map": given.get("emissiveTexture"),
            "occlusion_map": given.get("occlusionTexture"),
        }
        maps = {name: t for name, use in uses.items() if use and (t := self._texture(use["index"]))}
        strength = more.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        lost = {name for name, use in uses.items() if use} - maps.keys()
        emissive = _numbers(given.get("emissiveFactor", (0, 0, 0)), 3) * float(strength)
        layings = {name: _laying(uses[name]) for name in maps}
        distinct = [*{repr(laying): laying for laying in layings.values()}.values()]
        material = Material(
            colour=tuple(_numbers(pbr.get("baseColorFactor", (1, 1, 1, 1)), 4)),
            metallic=0.0 if "metal_rough_map" in lost else float(pbr.get("metallicFactor", 1)),
            roughness=float(pbr.get("roughnessFactor", 1)),
            emissive=tuple(emissive * ("emissive_map" not in lost)),
            normal_scale=float((uses["normal_map"] or {}).get("scale", 1)),
            occlusion_strength=float((uses["occlusion_map"] or {}).get("strength", 1)),
            maps=maps,
            uv_sets={name: distinct.index(laying) for name, laying in layings.items()},
            alpha=given["alphaMode"] if given.get("alphaMode") in ("MASK", "BLEND") else "OPAQUE",
            cutoff=float(given.get("alphaCutoff", 0.5)),
            two_sided=bool(given.get("doubleSided")),
            unlit="KHR_materials_unlit" in more,
        )
        return material, {f"uv{index}": laying for index, laying in enumerate(distinct)}

    def _texture(self, index: int) -> Texture | None:
        texture = self._gltf.item("textures", index)
        sampler = self._gltf.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        sources = [
            owner.get("source") for owner in (texture, *texture.get("extensions", {}).values())
        ]
        source = next((source for source in sources if source is not None), None)
        if source is None or (pixels := self._image(source)) is None:
            return None
        across, down = (
            w if (w := sampler.get(k)) in WRAPS else WRAPS[0] for k in ("wrapS", "wrapT")
        )
        how = (int(across), int(down)), sampler.get("magFilter") == NEAREST
        return self._textures.setdefault((source, *how), Texture(pixels, *how))

    def _image(self, index: int) -> np.ndarray | None:
        if index not in self._images:
            image, self._images[index] = self._gltf.item("images", index), None
            uri, name = image.get("uri", ""), f"image {index}"
            try:
                data = (
                    self._gltf.linked(uri) if uri else bytes(self._gltf.view(image["bufferView"]))
                )
                name = uri if uri and not uri.startswith("data:") else name
                self._images[index] = decoded_map(data, side_for(len(self._gltf.json["images"])))
            except (HinterError, ValueError) as error:
                cause = error if name.startswith("image ") and uri else f"{name}: {error}"
                log.warning("%s is shown without a texture. %s", self._path.name, cause)
        return self._images[index]


def _numbers(values: Any, count: int) -> np.ndarray:
    return np.array(values, float).reshape(count)


def _laying(use: dict[str, Any]) -> dict[str, Any]:
    """A map's `texCoord`, with the keys of KHR_texture_transform."""
    moved = use.get("extensions", {}).get("KHR_texture_transform", {})
    return {"texCoord": use.get("texCoord", 0), **moved}


def coordinates_for(moved: dict[str, Any], attributes: dict[str, np.ndarray]) -> np.ndarray | None:
    uv = attributes.get(f"TEXCOORD_{moved['texCoord']}")
    if uv is None or len(moved) == 1:
        return uv
    cos, sin = math.cos(moved.get("rotation", 0)), math.sin(moved.get("rotation", 0))
    scaled = uv * _numbers(moved.get("scale", (1, 1)), 2)
    return scaled @ [[cos, -sin], [sin, cos]] + _numbers(moved.get("offset", (0, 0)), 2)
