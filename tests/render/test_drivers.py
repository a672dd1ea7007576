"""What other drivers than Mesa's llvmpipe refuse."""

import moderngl
import pytest

from app.core import resources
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
