"""Shader programs from the files in shaders/."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import moderngl
import numpy as np

from hinter.core import resources

INCLUDE = re.compile(r'#include "(.+)"')
UNIFORM = re.compile(r"^uniform \w+ ([\w, ]+)[;\[]", re.MULTILINE)
KEPT, IDLE_S = 2, 5.0  # variants that stay however idle; the time after which the others go
Variant = tuple[tuple[str, int], ...]
Uniforms = dict[str, Any]  # as `Program.set` takes them, with the variant


def with_constants(uniforms: Uniforms, **constants: int) -> Uniforms:
    """For a variant with more constants."""
    more = zip(constants, map(int, constants.values()), strict=True)
    return uniforms | {"variant": (*uniforms.get("variant", ()), *more)}


def _expanded(name: str, files: list[str]) -> str:
    """The driver's messages give a file's place in `files`, and its true line."""
    files.append(name)
    number = len(files) - 1
    lines = [f"#line 1 {number}"]
    for line, text in enumerate((resources.SHADERS / name).read_text("utf-8").splitlines(), 1):
        if not (included := INCLUDE.match(text)):
            lines.append(text)
        elif included[1] in files:
            lines.append("")
        else:
            lines += [_expanded(included[1], files), f"#line {line + 1} {number}"]
    return "\n".join(lines)


@cache
def _source(name: str) -> str:
    return _expanded(name, [])


@dataclass
class _Compiled:
    glsl: moderngl.Program
    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[object, moderngl.VertexArray] = field(default_factory=dict)
    used_s: float = 0.0

    def release(self) -> None:
        for array in self.arrays.values():
            array.release()
        self.glsl.release()


class Program:
    """Compiled when first used, once for each variant: a set of constants that it is given.

    Software GL runs both sides of every branch, so what is switched off must be compiled out.
    """

    def __init__(self, gl: moderngl.Context, vertex: str, fragment: str) -> None:
        self._gl, self._names = gl, (vertex, fragment)
        self._declared = {
            name
            for file in self._names
            for names in UNIFORM.findall(_source(file))
            for name in names.split(", ")
        }
        self._compiled: dict[Variant, _Compiled] = {}
        self._variant: Variant = ()

    def set(self, variant: Variant | None = None, **uniforms: Any) -> None:
        """A uniform that the compiler removed is skipped. One never declared is an error."""
        self._variant = self._variant if variant is None else variant
        current = self._current()
        for name, value in uniforms.items():
            if name not in self._declared:
                raise KeyError(f"no shader declares the uniform {name}")
            if isinstance(value, np.ndarray):
                value = tuple(value.T.ravel().tolist())
            if current.values.get(name) != value:
                current.values[name] = value
                if not isinstance(uniform := current.glsl.get(name, None), moderngl.Uniform):
                    continue
                if isinstance(value, bytes):  # an array of them
                    uniform.write(value)
                else:
                    uniform.value = value

    def array(
        self, layout: Sequence[tuple[Any, ...]] = (), triangles: moderngl.Buffer | None = None
    ) -> moderngl.VertexArray:
        """Made once for each variant and buffer of triangles."""
        current = self._current()
        if id(triangles) not in current.arrays:
            array = self._gl.vertex_array(current.glsl, layout, triangles, skip_errors=True)
            current.arrays[id(triangles)] = array
        return current.arrays[id(triangles)]

    def draw(self, mode: int, vertices: int, /, **uniforms: Any) -> None:
        """For a vertex shader that makes its corners from gl_VertexID."""
        self.set(**uniforms)
        self.render(self.array(), mode, vertices)

    def render(
        self, array: moderngl.VertexArray, mode: int, vertices: int, instances: int = 1
    ) -> None:
        self._gl.extra.draw(array, mode, vertices, instances)

    def draw_quad(self, **uniforms: Any) -> None:
        self.draw(moderngl.TRIANGLE_STRIP, 4, **uniforms)

    def declared_of(self, uniforms: Uniforms) -> Uniforms:
        """Those that its shaders declare, and the variant."""
        return {name: uniforms[name] for name in uniforms.keys() & {"variant", *self._declared}}

    def sources(self) -> tuple[str, str]:
        """The vertex and the fragment shader of the present variant."""
        head = "".join(f"#define {name} {value}\n" for name, value in self._variant)
        vertex, fragment = (f"#version 330 core\n{head}{_source(name)}\n" for name in self._names)
        return vertex, fragment

    def forget(self, triangles: moderngl.Buffer) -> None:
        for compiled in self._compiled.values():
            if array := compiled.arrays.pop(id(triangles), None):
                array.release()

    def release(self) -> None:
        for compiled in self._compiled.values():
            compiled.release()
        self._compiled = {}

    def _current(self) -> _Compiled:
        if self._variant not in self._compiled:
            self._release_idle()
            self._compiled[self._variant] = _Compiled(self._gl.program(*self.sources()))
        current = self._compiled[self._variant]
        current.used_s = time.monotonic()
        return current

    def _release_idle(self) -> None:
        """Each variant holds over a megabyte on software GL, and there are hundreds to meet."""
        for variant in sorted(self._compiled, key=lambda v: self._compiled[v].used_s)[:-KEPT]:
            if self._compiled[variant].used_s <= time.monotonic() - IDLE_S:
                self._compiled.pop(variant).release()
