import csv

import numpy as np
import pytest
from PIL import Image

from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from hinter.scene.shot import Correction, Shot
from tests.staging import BLUE
from tests.terrains import VIEWPOINT, photo_of, ridges_m, write_layout, write_terrain

# Before both ridges; behind the near one, with its top before the far one; behind both.
SPOTS = (-15, 1500), (0, 2300), (15, 8500)
COLUMNS = 278, 480, 682


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    Image.fromarray(photo_of(ridges_m)).save(folder / "view.png")
    Image.new("RGB", (960, 540), BLUE).save(folder / "sky.png")
    write_terrain(folder / "t.tif", ridges_m)
    write_layout(folder / "a.csv", *SPOTS)
    return folder


@pytest.fixture
def render(hinter, key_model, site, tmp_path):
    def run(photo, *more, out="o.png", pitch=0):
        aim = "--viewpoint", VIEWPOINT, "--heading", 0, "--pitch", pitch, "--model", key_model
        farm = () if "--scene" in more else ("--layout", site / "a.csv")
        outputs = "-o", tmp_path / out, "--table", tmp_path / "t.csv"
        done = hinter(
            "render", site / photo, "--terrain", site / "t.tif", *aim, *farm, *outputs, *more
        )
        assert done.status == 0, done.err
        rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
        if out != "o.png":
            return rows
        with Image.open(tmp_path / out) as after, Image.open(site / photo) as before:
            changed = np.abs(np.asarray(after, int) - before).max(axis=2) > 12
        return (
            [np.flatnonzero(changed[:, x - 2 : x + 3].any(axis=1)) for x in COLUMNS],
            rows,
            done.err,
        )

    return run


def test_a_turbine_stands_before_a_far_hill_and_behind_a_near_one(render):
    (near, middle, far), rows, said = render("view.png")
    assert near.max() == pytest.approx(270, abs=3)  # its foot, on the horizon's row
    assert middle.max() == pytest.approx(270 - 753 * 98.5 / 2000, abs=2)  # the near ridge's crest
    assert not len(far)
    assert [row["tip_hidden_by"] for row in rows] == ["", "", "terrain"]
    assert float(rows[1]["share_hidden_by_terrain"]) == pytest.approx(79 / 150, abs=0.03)
    assert "differ" not in said


def test_open_sky_in_the_photo_does_not_show_what_the_terrain_hides(render):
    (_, _, far), rows, _ = render("sky.png")
    assert not len(far)
    assert (rows[2]["tip_visible"], rows[2]["share_visible"]) == ("no", "0.0")


def test_a_wrong_pitch_is_noticed(render):
    assert "skyline and the terrain's differ by" in render("view.png", pitch=-7)[2]
    assert "float above the land" in render("view.png", pitch=-7)[2]


def test_paint_hides_only_what_is_beyond_its_distance(render, site, tmp_path):
    hedge = Correction(sky=False, points=[(0, 0.42), (1, 0.42)], radius=0.08, distance_m=2000)
    farm = Farm(id="a", kind="farm", file=site / "a.csv")
    shot = Shot(source=site / "view.png", corrections=[hedge])
    save_scene(Scene(objects=[farm], shots=[shot]), tmp_path / "s.toml")
    (near, middle, _), rows, _ = render("view.png", "--scene", tmp_path / "s.toml")
    assert len(near) > 40 and not len(middle)
    assert [row["tip_hidden_by"] for row in rows[:2]] == ["", "the photo"]


def test_a_second_layout_adds_a_farm_with_its_own_status(render, tmp_path):
    other = write_layout(tmp_path / "old.csv", (5, 1200))
    rows = render("view.png", "--layout", other, "--status", "proposed", "--status", "Built")[1]
    assert [(row["farm"], row["status"]) for row in rows] == [("a", "proposed")] * 3 + [
        ("old", "built")
    ]


def test_sunlit_turbines_have_the_contrast_of_real_ones(hinter, shared, tmp_path):
    photo = shared / "files/photos/lynn_offshore_turbines.jpg"
    layout = shared / "failing/farm/lynn.csv"
    hinter("render", photo, "--layout", layout, "--heading", 65, "-o", tmp_path / "o.png")
    with Image.open(tmp_path / "o.png") as after, Image.open(photo) as before:
        ours, changed = np.asarray(after), np.abs(np.asarray(after, int) - before).sum(axis=2) > 90
    sky, real = np.mean((118, 140, 154)), np.mean((213, 209, 199))
    assert np.median(ours[changed], axis=0).mean() - sky == pytest.approx(real - sky, rel=0.2)
