import csv
import json

import cv2
import numpy as np
import pytest
from PIL import Image

from hinter.scene.settings import SourceSettings
from hinter.sources.opening import open_source
from tests.footage import textured
from tests.staging import BLUE
from tests.terrains import (
    VIEWPOINT,
    hazy_photo_of,
    photo_of,
    ridges_m,
    write_layout,
    write_terrain,
)

TRUE_VIEWS = {
    "brevent": ("chamonix", "brevent-south.jpg"),
    "table": ("chamonix", "brevent-east.jpg"),
    "medicine": ("glacier-park", "two-medicine.jpg"),
    "cutbank": ("glacier-park", "cut-bank.jpg"),
}


@pytest.fixture
def table(hinter, tmp_path):
    def run(photo, layout, *more):
        if isinstance(photo, np.ndarray):
            Image.fromarray(photo).save(photo := tmp_path / "view.png")
        outputs = "-o", tmp_path / "o.png", "--table", tmp_path / "t.csv"
        done = hinter("render", photo, "--layout", layout, *outputs, *more)
        assert done.status == 0, done.err
        return list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))

    return run


@pytest.fixture
def aimed(key_model):
    return "--viewpoint", VIEWPOINT, "--heading", 0, "--model", key_model


def column(rows, name):
    return [row[name] for row in rows]


def test_a_hedge_before_a_hill_hides_by_default_in_the_table_and_the_picture(
    table, aimed, tmp_path
):
    image = hazy_photo_of(ridges_m, visibility_m=60_000)
    image[217:280, 400:560] = textured((160, 63), (8, 14, 6))
    layout = write_layout(tmp_path / "a.csv", (0, 2600), (15, 2600))
    given = *aimed, "--pitch", 0, "--terrain", write_terrain(tmp_path / "t.tif", ridges_m)
    assert column(table(image, layout, *given), "tip_hidden_by") == ["the photo", ""]
    with Image.open(tmp_path / "o.png") as montage:
        changed = np.abs(np.asarray(montage, int) - image).max(axis=2) > 12
    assert (changed[:, 400:560].any(), changed[:, 660:700].any()) == (False, True)
    rows = table(image, layout, *given, "--set", "farm.foreground=off")
    assert column(rows, "tip_visible") == ["yes", "yes"]


def test_the_photo_overrules_a_false_slope_beside_the_eye(table, aimed, hinter, tmp_path):
    def with_a_bank_m(east_m, north_m):
        return ridges_m(east_m, north_m) + 14 * (np.abs(north_m - 75) < 25)

    layout = write_layout(tmp_path / "a.csv", (0, 1500), (10, 8500))
    terrain = "--terrain", write_terrain(tmp_path / "t.tif", with_a_bank_m)
    done = hinter("farm", layout, "--viewpoint", VIEWPOINT, *terrain, "--json")
    near, far = json.loads(done.out)
    assert near["hidden_m"] > 150
    assert (near["hangs_on_near_ground"], far["hangs_on_near_ground"]) == (True, False)
    assert "Uncertain, No. 1: the terrain's cells beside the eye" in done.err
    near, far = table(photo_of(ridges_m), layout, *aimed, "--pitch", 0, *terrain)
    assert (near["tip_visible"], far["verdict"]) == ("yes", "hidden")


def test_a_verdict_that_rests_on_a_guess_is_uncertain_and_says_why(table, aimed, tmp_path):
    image = textured((960, 540), (60, 90, 40))
    image[:250] = BLUE
    layout = write_layout(tmp_path / "a.csv", (0, 1500), (10, 9000))
    heights = "--set", "camera.ground_m=0", "--set", "farm.ground_m=0"
    rows = table(image, layout, *aimed, *heights, "--pitch", 0)
    assert column(rows, "verdict") == ["visible", "hidden"]
    rows = table(image, layout, *aimed, *heights)
    assert column(rows, "verdict") == ["uncertain"] * 2
    assert column(rows, "uncertain_because") == ["the pitch may be 6.1° off"] * 2
    rows = table(image, layout, *aimed, "--pitch", 0)
    assert column(rows, "uncertain_because") == ["", "the ground's height is not known"]
    image[250:290] = (130, 125, 140)  # a hazy hill
    rows = table(image, layout, *aimed, *heights, "--pitch", 0)
    assert "the land's distance is not known" in rows[1]["uncertain_because"]


def test_behind_a_high_wall_no_turbine_is_surely_visible(table, aimed, tmp_path):
    """The guess takes the wall's top for the horizon, and is 15° off."""
    image = textured((960, 540), (60, 90, 40))
    image[:70] = BLUE
    layout = write_layout(tmp_path / "a.csv", (0, 2000), (10, 4000))
    rows = table(image, layout, *aimed, "--set", "camera.ground_m=0", "--set", "farm.ground_m=0")
    assert column(rows, "verdict") == ["uncertain"] * 2


def test_the_worst_case_stands_out_from_what_is_behind_the_part_that_shows(table, aimed, tmp_path):
    image = textured((960, 540), (60, 90, 40))
    image[:270] = BLUE
    image[150:200, 380:580] = (255, 240, 200)  # a pale signpost before the rotor
    layout = write_layout(tmp_path / "a.csv", (0, 1000))
    table(image, layout, *aimed, "--pitch", 0, "--set", "farm.worst_case=on")
    with Image.open(tmp_path / "o.png") as montage:
        assert (np.asarray(montage)[235:265, 470:490, 0].max(axis=1) > 180).all()


@pytest.fixture
def real(table, shared, tmp_path):
    def run(name, *more):
        folder = shared / "files/terrain" / TRUE_VIEWS[name][0]
        photo = folder / TRUE_VIEWS[name][1]
        view = json.loads((folder / "views.json").read_text("utf-8"))["views"][photo.name]
        keys = "lat", "lon", "heading_deg", "pitch_deg", "roll_deg", "hfov_deg"
        aim = "--viewpoint={},{} --heading={} --pitch={} --set=camera.roll_deg={} --fov={}"
        given = aim.format(*(view[key]["value"] for key in keys)).split()
        layout = shared / f"failing/farm/{name}_farm.csv"
        if name == "table":  # in the valley, and then on the slope above the table's rim
            *place, heading_deg = (view[key]["value"] for key in keys[:3])
            spots = [(heading_deg + aside, m) for aside, m in ((-10, 3500), (10, 3000), (0, 7500))]
            layout = write_layout(tmp_path / "a.csv", *spots, around=place)
        return table(photo, layout, "--terrain", folder / "terrain.tif", *given, *more)

    return run


def test_a_table_top_and_a_terrace_hide_every_turbine(real):
    assert column(real("brevent"), "share_visible") == ["0.0"] * 11


def test_a_table_that_mirrors_the_sky_hides_in_doubt_until_it_is_picked(real, pick_weights):
    rows = real("table")
    assert column(rows, "tip_visible") == ["no", "no", "yes"]
    assert column(rows, "uncertain_because")[:2] == ["the foreground before it may be far land"] * 2
    rows = real("table", "--pick", "0,320,899,599")
    assert column(rows, "verdict") == ["hidden", "hidden", "visible"]
    rows = real("table", "--pick", "far land=0,320,899,599")
    assert column(rows, "verdict") == ["visible"] * 3


def test_a_forest_hides_the_towers_behind_it_and_not_those_on_the_hillside(real):
    rows = real("medicine")
    assert all(float(row["share_hidden_in_photo"]) > 0.5 for row in rows[:5])
    assert column(rows[7:9], "verdict") == ["visible"] * 2


def test_turbines_over_a_meadow_show_and_can_be_found(real, shared, tmp_path):
    rows = real("cutbank")
    assert column(rows[3:6], "share_visible") == ["1.0"] * 3
    photo = shared / "files/terrain/glacier-park/cut-bank.jpg"
    with open_source(SourceSettings(name=str(photo))) as source:  # Its colours are Display P3.
        before = next(source.frames()).image.astype(int)
    with Image.open(tmp_path / "o.png") as after:
        changed = np.abs(np.asarray(after, int) - before).max(axis=2)
    is_warm = before @ (1, 0, -1) > 20
    is_meadow = cv2.erode(is_warm.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    assert np.sort(changed[500:570, 770:830], axis=None)[-60] > 20  # CB4
    assert not (changed[is_meadow] > 12).any()
