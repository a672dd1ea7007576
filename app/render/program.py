"""Shader programs from the files in shaders/."""

import re
from typing import Any

import moderngl
import numpy as np

from app import resources

INCLUDE = re.compile(r'#include "(.+)"')
UNIFORM = re.compile(r"^uniform \w+ (\w+)", re.MULTILINE)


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


class Program:
    def __init__(self, gl: moderngl.Context, vertex: str, fragment: str) -> None:
        sources = [f"#version 330 core\n{_expanded(name, [])}\n" for name in (vertex, fragment)]
        self.glsl = gl.program(vertex_shader=sources[0], fragment_shader=sources[1])
        self._declared = set(UNIFORM.findall("".join(sources)))
        self._values: dict[str, Any] = {}

    def set(self, **uniforms: Any) -> None:
        """A uniform that the compiler removed is skipped. One never declared is an error."""
        for name, value in uniforms.items():
            if name not in self._declared:
                raise KeyError(f"no shader declares the uniform {name}")
            if isinstance(value, np.ndarray):
                value = tuple(value.T.ravel().tolist())
            uniform = self.glsl.get(name, None)
            if isinstance(uniform, moderngl.Uniform) and self._values.get(name) != value:
                uniform.value = self._values[name] = value

    def release(self) -> None:
        self.glsl.release()


class Quad(Program):
    """A program whose vertex shader makes four corners from gl_VertexID."""

    def __init__(self, gl: moderngl.Context, vertex: str, fragment: str) -> None:
        super().__init__(gl, vertex, fragment)
        self._corners = gl.vertex_array(self.glsl, [])

    def draw(self, **uniforms: Any) -> None:
        self.set(**uniforms)
        self._corners.render(moderngl.TRIANGLE_STRIP, vertices=4)

    def release(self) -> None:
        self._corners.release()
        super().release()
