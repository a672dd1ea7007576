"""The buffers and textures of meshes and cards. Each lives as long as its arrays do."""

import math
import time
import weakref
from collections.abc import Sequence
from typing import Any

import moderngl
import numpy as np

from hinter.core.images import size_of
from hinter.loaders.mesh import Part, Placement, Texture
from hinter.render.context import Context
from hinter.render.mipmaps import mipmaps_of
from hinter.render.program import Program
from hinter.render.texture import SRGB8_ALPHA8

RGBA8 = 0x8058
COLOURS = ("colour_map", "emissive_map")


class GpuCache:
    """`unfinished` says that something was left out because the time for uploads ran out."""

    def __init__(self, context: Context) -> None:
        self.programs: list[Program] = []  # whose vertex arrays use these buffers
        self.unfinished = False
        self._gl = context.gl
        self._context = context
        self._left_s = math.inf
        self._held: dict[tuple[int, object], tuple[weakref.ref[Any], dict[str, Any]]] = {}

    def begin(self, allowed_s: float) -> None:
        self._left_s = allowed_s
        self.unfinished = False
        for key in [key for key, (owner, _) in self._held.items() if owner() is None]:
            self._free(key)

    def holds(self, placements: Sequence[Placement]) -> bool:
        """Uploads what is missing, as far as time allows."""
        for part in (placement.part for placement in placements):
            needed: list[tuple[Any, object]] = [
                (t, name in COLOURS) for name, t in part.material.maps.items()
            ]
            for owner, kind in (*needed, (part, None)):
                if (id(owner), kind) not in self._held and self._left_s <= 0:
                    self.unfinished = True
                    return False
                self._of(owner, kind)
        return True

    def texture(self, texture: Texture, use: str) -> moderngl.Texture:
        return self._of(texture, use in COLOURS)["texture"]

    def buffers(self, placement: Placement) -> tuple[list[tuple[Any, ...]], moderngl.Buffer]:
        part = placement.part
        held = self._of(part, None)
        for name in part.morphs:
            held[name].write(placement.morphed(name))
        layout = [(held[name], f"{rows.shape[1]}f", name) for name, rows in part.vertices.items()]
        return layout, held["triangles"]

    def release(self) -> None:
        for key in list(self._held):
            self._free(key)

    def _of(self, owner: Part | Texture, kind: object) -> dict[str, Any]:
        key = id(owner), kind
        if key in self._held and self._held[key][0]() is not owner:  # its id was used again
            self._free(key)
        if key not in self._held:
            started_s = time.perf_counter()
            made: dict[str, Any]
            if isinstance(owner, Part):
                arrays = {**owner.vertices, "triangles": owner.triangles}
                made = {
                    name: self._gl.buffer(np.ascontiguousarray(a)) for name, a in arrays.items()
                }
            else:
                made = {"texture": self._uploaded(owner, is_colour=bool(kind))}
            self._held[key] = weakref.ref(owner), made
            self._left_s -= time.perf_counter() - started_s
        return self._held[key][1]

    def _uploaded(self, given: Texture, is_colour: bool) -> moderngl.Texture:
        levels, kind = [np.ascontiguousarray(given.pixels)], SRGB8_ALPHA8 if is_colour else RGBA8
        smaller = moderngl.LINEAR_MIPMAP_LINEAR if given.mipmaps else moderngl.LINEAR
        filters = smaller, moderngl.NEAREST if given.nearest else moderngl.LINEAR
        if self._context.is_software:
            if given.mipmaps:  # which it would take five times as long to make
                levels += mipmaps_of(given, is_colour)
            texture = self._gl.texture((1, 1), 4)
            texture.filter = filters  # first, so that Mesa makes room for all levels at once
            self._context.set_levels(levels, kind)
        else:
            texture = self._gl.texture(size_of(levels[0]), 4, levels[0], internal_format=kind)
            if given.mipmaps:
                texture.build_mipmaps()
            texture.filter = filters
        self._context.set_wrap(*given.wrap)
        return texture

    def _free(self, key: tuple[int, object]) -> None:
        made = self._held.pop(key)[1]
        for program in self.programs if "triangles" in made else ():
            program.forget(made["triangles"])
        for owned in made.values():
            owned.release()
