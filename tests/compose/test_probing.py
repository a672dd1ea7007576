"""The occlusion rule is written twice: for the CPU, and in layers.glsl."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.packet import OccludingLayer, Occlusion
from hinter.compose.probing import visible_share
from hinter.core.layers import LAYERS
from tests.staging import state_of

HIDERS = (*LAYERS.hiders, "car", "cup")
SIZE = (96, 64)
PLACES = (np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5) / SIZE


def random_mask(rng, form):
    shape = tuple(rng.integers(2, 6, 2))
    confidence = rng.uniform(-0.2, 1.2, shape).clip(0, 1).astype(np.float32)
    if form == "refined":
        slopes = rng.uniform(-0.5, 0.5, (*shape, 3))
        return Mask(confidence, np.dstack([slopes, rng.random(shape)]).astype(np.float32))
    if form == "matte":
        return Mask(confidence, alpha=rng.integers(0, 256, (9, 13), np.uint8))
    if form == "labelled":
        labels = rng.choice(np.uint16([0, 14, 15, 300]), shape)
        return Mask(np.float32(labels >= 15), None, labels, (15, 300))
    return Mask(confidence * np.float32(0.4 if form == "faint" else 1))


def random_occlusion(rng, wall_m):
    """The layers are at about the wall's distance, so that some of it is before them."""
    layers = {}
    for name in (name for name in HIDERS if rng.random() < 0.85):
        forms = ("plain", "faint", "refined", "labelled", "matte")
        forms = forms if LAYERS.spec(name).is_mask else ("plain",)
        factors = rng.uniform(0.5, 2, (3, 4)).astype(np.float32) if rng.random() < 0.5 else None
        layers[name] = OccludingLayer(
            random_mask(rng, rng.choice(forms)), wall_m * rng.uniform(0.4, 1.15), factors
        )
    return Occlusion(
        layers,
        guide=random_image(rng) if rng.random() < 0.5 else None,
        paint=rng.choice(np.uint8([0, 128, 128, 255]), (4, 5)) if rng.random() < 0.5 else None,
        enabled=rng.random() < 0.95,
        threshold=rng.uniform(0.05, 0.95),
        softness=rng.choice([0, *rng.random(3)]),
    )


def random_image(rng):
    return rng.integers(0, 256, (*SIZE[::-1], 3), np.uint8)


def test_the_cpu_and_the_shader_hide_the_same(renderer, tmp_path):
    Image.new("RGB", (2, 2), "white").save(tmp_path / "wall.png")
    partly_hidden = []

    @settings(max_examples=30)
    @given(st.integers(0, 2**32 - 1))
    def check(seed):
        rng = np.random.default_rng(seed)
        wall_m, hidden_by = 10 ** rng.uniform(-0.5, 4), [n for n in HIDERS if rng.random() < 0.7]
        wall = {
            "kind": "picture",
            "file": tmp_path / "wall.png",
            "position_m": (0, wall_m, 0),
            "size_m": 2 * wall_m,
            "hidden_by": hidden_by,
        }
        state = state_of(wall, image=random_image(rng), changes={"view.mode": "objects"})
        packet = replace(compose(state), occlusion=random_occlusion(rng, wall_m))
        distances_m = wall_m / packet.projection.rays_at(PLACES)[:, 1]
        on_cpu = visible_share(packet, PLACES, distances_m, hidden_by)
        on_gpu = renderer.image(packet, with_alpha=True)[..., 3].ravel() / 255
        # Each filters with a few bits, which moves a hard edge across a pixel here and there.
        assert np.percentile(np.abs(on_cpu - on_gpu), 98) < 0.04
        assert np.abs(on_cpu - on_gpu).mean() < 0.01
        partly_hidden.append(0.05 < on_gpu.mean() < 0.95)

    check()
    assert np.mean(partly_hidden) > 0.5
