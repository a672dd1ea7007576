"""What other drivers than Mesa's llvmpipe refuse."""

import os
import subprocess
import sys

import moderngl
import pytest

from hinter.core import resources
from hinter.render.program import Program
from tests.staging import alone, before_us


def test_shaders_are_ascii():
    shaders = [path for path in resources.SHADERS.rglob("*") if path.is_file()]
    assert shaders
    assert [path.name for path in shaders if not path.read_bytes().isascii()] == []


def test_a_mesh_is_drawn_where_there_is_no_multisampling(renderer, monkeypatch):
    texture = moderngl.Context.texture

    def without_samples(gl, *given, samples=0, **more):
        if samples:
            raise moderngl.Error("the number of samples is invalid")
        return texture(gl, *given, **more)

    monkeypatch.setattr(moderngl.Context, "max_samples", 0)
    monkeypatch.setattr(moderngl.Context, "texture", without_samples)
    assert alone(renderer, before_us("balloon"))[160, 320, 3] == pytest.approx(255)


def test_shader_variants_that_are_no_longer_used_are_released(renderer, monkeypatch):
    monkeypatch.setattr("hinter.render.program.IDLE_S", 0)
    program, compiled = Program(renderer.context.gl, "screen.vert", "checker.frag"), []
    for number in range(9):
        program.set((("UNUSED", number),))
        compiled.append(program.array().program)
    assert [isinstance(one.mglo, moderngl.InvalidObject) for one in compiled] == [1] * 6 + [0] * 3


def test_objects_intersect_on_plain_opengl_3_3():
    """It refuses a framebuffer that has depth alone, unless it is told to read no colour."""
    plain = {
        "MESA_GL_VERSION_OVERRIDE": "3.3",
        "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES2_compatibility",
    }
    script = (
        "from hinter.render.renderer import offscreen_renderer\n"
        "from tests.staging import alone, before_us\n"
        "with offscreen_renderer() as renderer:\n"
        "    pixels = alone(renderer, before_us('planet'), before_us('planet'))\n"
        "    print(pixels[180, 320, 3])"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        cwd=resources.SHADERS.parent,
        env=os.environ | plain,
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == ["255"], run.stderr
