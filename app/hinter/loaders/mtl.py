"""An OBJ's materials. A file or texture that cannot be read is reported and left out."""

import logging
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.colour import linear_from_srgb
from hinter.core.errors import HinterError
from hinter.core.files import beside, read_bytes
from hinter.loaders.mesh import CLAMP, REPEAT, Material, Texture
from hinter.loaders.pictures import MAX_BYTES, decoded_map, side_for

MAX_LIBRARIES, MAX_LIBRARY_BYTES = 20, 10_000_000
OPTIONS = re.compile(
    r"(?:-\w+ +(?:(?:[-\d.]+|on|off) +)+)*"
)  # before a map's nameNUMBER = r"-?\d*\.?\d+"
OTHER_MAPS = ("map_", "bump", "norm", "disp", "decal", "refl")

NUMBER = r"-?\d*\.?\d+"
OTHER_MAPS = ("map_", "bump", "norm", "disp", "decal", "refl")
log = logging.getLogger(__name__)


class MtlMaterial(NamedTuple):
    """A material, and how its map is laid on."""

    material: Material
    scale: tuple[float, ...] = (1.0, 1.0)
    offset: tuple[float, ...] = (0.0, 0.0)


def read_materials(
    obj: Path, libraries: list[str], used: Collection[str]
) -> dict[str, MtlMaterial]:
    statements: dict[str, dict[str, str]] = {}
    for library in list(dict.fromkeys(libraries))[:MAX_LIBRARIES]:
        try:
            data = read_bytes(beside(obj, library), MAX_LIBRARY_BYTES, library[:200])
        except (HinterError, ValueError) as error:
            log.warning("%s is shown without its materials. %s", obj.name, error)
            continue
        own: dict[str, str] = {}
        for line in data.decode("utf-8-sig", "replace").splitlines():
            key, _, rest = line.strip().replace("\t", " ").partition(" ")
            own = statements.setdefault(rest.strip(), {}) if key == "newmtl" else own
            own[key.lower()] = rest.strip()
    wanted = {name: own for name, own in statements.items() if name in used}
    keys = {key for own in wanted.values() for key in own} - {"map_kd", "map_ka"}
    if others := sorted(key for key in keys if key.startswith(OTHER_MAPS)):
        log.warning("%s is shown without its maps of %s", obj.name, ", ".join(others)[:200])
    side_px = side_for(len({own["map_kd"] for own in wanted.values() if "map_kd" in own}))

    @cache
    def texture(statement: str) -> Texture | None:
        name = OPTIONS.sub("", statement, 1).strip('"')
        try:
            data = read_bytes(beside(obj, name), MAX_BYTES, "it cannot be read")
            wrap = CLAMP if "-clamp on" in statement else REPEAT
            return Texture(decoded_map(data, side_px), (wrap, wrap))
        except (HinterError, ValueError) as error:
            log.warning("%s is shown without a texture. %s: %s", obj.name, name[:200], error)
            return None

    return {
        name: MtlMaterial(
            _material(own, texture(own["map_kd"]) if "map_kd" in own else None),
            _option(own.get("map_kd", ""), "s", 1.0),
            _option(own.get("map_kd", ""), "o", 0.0),
        )
        for name, own in wanted.items()
    }


def _option(statement: str, letter: str, usual: float) -> tuple[float, ...]:
    """Its u and its v."""
    found = re.search(rf"(?:^| )-{letter} +({NUMBER}) +(?:({NUMBER}) )?", statement)
    return tuple(float(text or usual) for text in (found.groups() if found else (None, None)))


def _material(own: dict[str, str], texture: Texture | None) -> Material:
    """`Tr` is ignored, since exporters disagree on whether 1 is clear or opaque."""

    def numbers(key: str, usual: float) -> np.ndarray:
        found = re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", own.get(key, "").lower())[:3]
        return np.resize([float(text) for text in found] or [usual], 3)

    opacity = min(numbers("d", 1)[0], 1) or 1.0
    colour = np.ones(3) if texture else linear_from_srgb(numbers("kd", 0.8).clip(0, 1))
    cut_out = texture and texture.pixels[..., 3].min() < 128
    return Material(
        colour=(*colour, opacity),
        roughness=float(np.clip((2 / (numbers("ns", 20)[0] + 2)) ** 0.25, 0.25, 0.8)),
        emissive=tuple(linear_from_srgb(numbers("ke", 0).clip(0, 1)) * ("map_ke" not in own)),
        maps={"colour_map": texture} if texture else {},
        alpha="BLEND" if opacity < 1 else "MASK" if cut_out else "OPAQUE",
    )
