from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.packet import OccludingLayer, Occlusion
from tests.staging import state_of, with_masks


def test_the_gpu_picks_classes_before_filtering(renderer):
    labels = np.uint16([[14, 16, 15, 300]])
    mask = Mask(np.zeros((1, 1), np.float32), labels=labels, classes=(15, 300))
    found = renderer.confidence(
        compose(with_masks(state_of(size=(400, 4)), person=mask)), "person"
    )[0]
    assert not found[:150].any()  # no 15 is invented between 14 and 16
    assert np.abs(found[150:250] - np.linspace(0, 255, 100)).max() < 4
    assert found[250:].min() == 255


def hidden_by_bodies(renderer, wall, masks, distances_m, hidden_by):
    """The alpha of a wall that is 4.5 m away in the middle."""
    layers = {name: OccludingLayer(mask, distances_m[name]) for name, mask in masks.items()}
    state = state_of(wall | {"hidden_by": hidden_by}, changes={"view.mode": "objects"})
    packet = replace(compose(state), occlusion=Occlusion(layers))
    return renderer.image(packet, with_alpha=True)[..., 3]


@pytest.fixture
def wall(tmp_path):
    Image.new("RGB", (2, 2), "white").save(tmp_path / "wall.png")
    return {
        "kind": "picture",
        "file": tmp_path / "wall.png",
        "position_m": (0, 4.5, 0),
        "size_m": 9,
    }


def test_eight_layers_hide_one_object_each_by_its_own_distance(renderer, wall):
    names = [f"post {index}" for index in range(8)]
    # Each has its own column of the picture, and its own resolution.
    masks = {
        name: Mask(np.eye(8, dtype=np.float32)[[index]].repeat(10 + index, axis=1))
        for index, name in enumerate(names)
    }

    def hidden(distances_m, hidden_by):
        by_name = dict(zip(names, distances_m, strict=True))
        return (
            hidden_by_bodies(renderer, wall, masks, by_name, hidden_by)[180, 40::80] == 0
        ).tolist()

    assert hidden([1] * 8, names) == [1] * 8
    assert hidden([1, 9, 2, 8, 7, 3, 4, 6], names) == [1, 0, 1, 0, 0, 1, 1, 0]
    assert hidden([1] * 8, names[2:7]) == [0, 0, 1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("name", ["hair", "sky"])
def test_a_matte_reaches_the_shader_whole_and_with_no_threshold(renderer, wall, name, dtype):
    alpha = np.random.default_rng(0).integers(0, 256, (360, 640), np.uint8)
    given = alpha if dtype is np.uint8 else np.float32(alpha / 255)
    masks = {
        name: Mask(np.zeros((2, 2), np.float32), alpha=given),
        "bar": Mask(np.float32([[0] * 63 + [1]])),
    }
    seen = hidden_by_bodies(renderer, wall, masks, dict.fromkeys(masks, 1), list(masks))
    expected = alpha if name == "sky" else 255 - alpha
    assert np.abs(seen - expected.astype(int))[:, :600].max() <= 1


def test_mattes_that_overflow_the_largest_texture_are_halved(renderer, wall, monkeypatch):
    monkeypatch.setattr(renderer._masks._levels, "_limit_px", 100)
    stripes = np.eye(3, dtype=np.uint8).repeat(30, axis=1)[:, None].repeat(60, axis=1) * 255
    masks = {str(i): Mask(np.zeros((1, 1), np.float32), alpha=stripes[i]) for i in range(3)}
    seen = hidden_by_bodies(renderer, wall, masks, {"0": 1, "1": 9, "2": 1}, list(masks))
    assert seen[180, [100, 320, 540]].tolist() == [0, 255, 0]
