import json

import numpy as np
import pytest
from PIL import Image

from hinter.windfarm import earth
from tests.networks import SKY
from tests.terrains import HERE, VIEWPOINT, mountains_m, photo_of, write_terrain


@pytest.fixture(scope="module")
def mountains(tmp_path_factory):
    terrain = write_terrain(tmp_path_factory.mktemp("mountains") / "t.tif", mountains_m)
    return terrain, photo_of(mountains_m, 205, 4, -2, 58)


@pytest.fixture
def align(hinter, key_model, mountains, tmp_path):
    def run(image, viewpoint=VIEWPOINT, *more):
        Image.fromarray(image).save(tmp_path / "a.png")
        given = "--terrain", mountains[0], "--viewpoint", viewpoint, "--model", key_model
        done = hinter("align", tmp_path / "a.png", *given, "--json", *more)
        return done.err if done.status else json.loads(done.out)

    return run


def test_a_photo_with_no_compass_and_no_lens_finds_its_aim(align, mountains):
    found = align(mountains[1])
    aim = [found[f"{name}_deg"] for name in ("heading", "pitch", "roll", "fov")]
    assert aim == pytest.approx([205, 4, -2, 58], abs=0.4)
    assert found["sure"] and found["residual_deg"] < 0.2
    assert align(mountains[1], VIEWPOINT, "--fov", 57)["fov_deg"] == 57


def test_a_mirrored_photo_and_a_wrong_viewpoint_are_not_sure(align, mountains):
    assert not align(mountains[1][:, ::-1])["sure"]
    assert not align(mountains[1], "{},{}".format(*earth.reached(HERE, 120, 2800)))["sure"]
    assert "too little skyline" in align(mountains[1][400:])


def test_peaks_that_are_taken_for_sky_are_found_by_their_edge(align, mountains):
    image = mountains[1].copy()
    is_land = np.abs(image.astype(int) - SKY).max(axis=2) > 40
    image[is_land & (np.arange(len(image))[:, None] <= is_land.argmax(axis=0).max())] = (
        140,
        185,
        255,
    )
    found = align(image)
    assert [found["heading_deg"], found["pitch_deg"]] == pytest.approx([205, 4], abs=0.5)
    assert not found["sure"]


def test_the_eye_rises_over_a_false_bank_that_the_photo_does_not_show(align, mountains, tmp_path):
    def with_a_bank_m(east_m, north_m):
        return mountains_m(east_m, north_m) + 28 * (np.abs(np.hypot(east_m, north_m) - 100) < 40)

    assert align(mountains[1])["ground_m"] == 100
    banked = write_terrain(tmp_path / "banked.tif", with_a_bank_m)
    found = align(mountains[1], VIEWPOINT, "--terrain", banked)
    assert found["sure"]
    assert 110 < found["ground_m"] <= 128
