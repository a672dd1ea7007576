import csv

import numpy as np
import pytest
from PIL import Image

from hinter.windfarm import earth
from tests.footage import textured
from tests.networks import LAND
from tests.render.painters.test_turbine import HERE, OPEN_SKY


@pytest.fixture
def render(hinter, key_model, tmp_path):
    image = np.concatenate([OPEN_SKY[:330], textured((1280, 390), LAND)])
    Image.fromarray(image).save(tmp_path / "garden.png")
    spots = {"=1+1": (0, 2000), "風車": (10, 5000), "behind": (180, 2000)}
    lines = ["{},{},{}".format(name, *earth.reached(HERE, *spot)) for name, spot in spots.items()]
    (tmp_path / "a.csv").write_text("\n".join(["name,lat,lon", *lines]), "utf-8")

    def run(*more):
        aim = ("--viewpoint", "57.5,-3.5", "--heading", 0, "--pitch", 0, "--model", key_model)
        done = hinter(
            "render",
            tmp_path / "garden.png",
            "--layout",
            tmp_path / "a.csv",
            "-o",
            tmp_path / "o.png",
            *aim,
            *more,
        )
        if done.status:
            return done.err
        assert "Assumed: level ground" in done.err
        with Image.open(tmp_path / "o.png") as file:
            return np.asarray(file)

    return run


def test_the_table_says_what_shows_and_keeps_a_formula_as_text(render, tmp_path):
    render("--table", tmp_path / "t.csv")
    near, far, behind = csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    # The land rises 30 pixels, which at 2 km is 60 m over the eye, of a 180 m tip.
    assert float(near["share_visible"]) == pytest.approx(1 - 61.5 / 180, abs=0.03)
    assert (near["name"], near["hub_visible"], near["distance_m"]) == ("'=1+1", "yes", "2000")
    assert (far["name"], far["hub_visible"], far["tip_visible"]) == ("風車", "no", "yes")
    assert (behind["in_view"], behind["share_visible"]) == ("no", "")
    assert "is the input" in render("--table", tmp_path / "a.csv")


def test_a_pair_a_caption_and_a_wireline(render, tmp_path):
    montage, pair, captioned = render(), render("--view", "pair"), render("--caption")
    with Image.open(tmp_path / "garden.png") as photo:
        assert np.array_equal(pair, np.vstack([photo, montage]))
    assert np.array_equal(captioned[:720], montage)
    assert 0.02 < (captioned[720:] < 128).mean() < 0.2
    red = render("--view", "wireline") @ np.array([1, -1, 0]) > 50
    assert red[272:358, 639:641].any(axis=1).all()  # the tower, hidden or not, and one blade up
    assert red[:262, 630:650].any()  # its number
