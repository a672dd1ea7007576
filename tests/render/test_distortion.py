"""Objects are drawn through the lens's radial distortion, and titles are not."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hinter.compose.compose import compose
from hinter.core.camera import Camera
from tests.gltf import Builder, unlit
from tests.staging import state_of

PLACES = (np.indices((360, 640))[::-1].reshape(2, -1).T + 0.5) / (640, 360)


@given(st.floats(-0.25, 0.4), st.floats(-3, 3), st.floats(-3, 3))
def test_a_ray_returns_to_its_pixel_even_far_outside(distortion, right, up):
    lens = replace(state_of().frame.projection, distortion=distortion).resized((320, 180))
    point = np.array([[right, 1, up]])
    assert lens.rays(lens.pixels(point)) == pytest.approx(point / np.linalg.norm(point), abs=2e-3)
    assert (
        pytest.approx(lens.pixels(point)) == np.array(lens.distorted(*lens.ideal.pixels(point).T)).T
    )


@pytest.mark.parametrize(
    ("kind", "anchor", "distortion"),
    [("picture", "world", -0.2), ("model", "world", 0.2), ("picture", "screen", -0.2)],
)
def test_a_squares_edges_bend_as_the_lens_has_them(renderer, tmp_path, kind, anchor, distortion):
    Image.new("RGB", (8, 8), "red").save(file := tmp_path / "a.png")
    if kind == "model":
        (built := Builder()).square(unlit(1, 0, 0, 1))
        file = built.write(tmp_path / "a.glb")
    square = {"kind": kind, "file": file, "anchor": anchor, "position_m": (0.9, 2, -0.1)}
    packet = compose(state_of(square | {"hidden_by": []})).styled(mode="objects")
    lens = replace(packet.camera.projection, distortion=distortion)
    shown = renderer.image(replace(packet, camera=Camera(lens)), with_alpha=True)[..., 3] > 127

    def covered(lens):
        rays = lens.rays_at(PLACES)
        return (np.abs(2 * rays[:, ::2] / rays[:, 1:2] - (0.9, -0.1)) < 0.5).all(axis=1)

    right, wrong = (lens.ideal, lens) if anchor == "screen" else (lens, lens.ideal)
    assert (shown.ravel() != covered(right)).sum() < 350
    assert (shown.ravel() != covered(wrong)).sum() > 3000
