import itertools
import math

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.frame import Frame, Intrinsics
from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from hinter.scene.shot import Shot
from hinter.windfarm.reports import labels, views
from tests.terrains import VIEWPOINT, photo_of, ridges_m, write_layout, write_terrain

pytestmark = pytest.mark.usefixtures("qapp")
A3_MM, A1_MM = (399, 192), (820, 192)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    photo = Image.fromarray(photo_of(ridges_m, size=(480, 270)))
    for name in ("one", "two", "stray"):
        photo.save(folder / f"{name}.png")
    write_terrain(folder / "t.tif", ridges_m, cell_m=100)
    write_layout(folder / "a.csv", (-15, 1500), (0, 2300), (15, 8500))
    write_layout(folder / "b.csv", (5, 1200))
    return folder


def texts_of(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_viewpoints_keep_their_numbers_and_a_stray_photo_is_named(
    hinter, key_model, site, tmp_path
):
    aim = {"camera.viewpoint": VIEWPOINT, "camera.heading_deg": 0.0, "camera.pitch_deg": 0.0}
    scene = Scene(
        objects=[Farm(id="<b>a</b>", kind="farm", file=site / "a.csv")],
        settings={"farm.title": "Highfield <i>&amp;", "farm.terrain": str(site / "t.tif")},
        shots=[
            Shot(source=site / "one.png", settings=aim | {"farm.viewpoint_name": "The church"}),
            Shot(source=site / "two.png", settings=aim | {"camera.heading_deg": 2.0}),
            Shot(source=site / "stray.png"),
        ],
    )
    save_scene(scene, tmp_path / "s.toml")
    given = "--scene", tmp_path / "s.toml", "--model", key_model, "-o", tmp_path / "o.pdf"
    done = hinter("render", site / "two.png", *given)
    assert "Viewpoint 3 (stray.png) has no position" in done.err
    pages = texts_of(tmp_path / "o.pdf")
    assert len(pages) == 6
    assert "Viewpoint 2: two.png" in pages[3] and "Bearing: 2.0°" in pages[3]
    for words in (
        "Viewpoint 1: The church · Wireline over bare earth",
        "Highfield <i>&amp;",
        "53.5° wide, flat",
        "Hold it flat, 396 mm away",
        "Field of view: 65.0°",
        "Lens: 30 mm",
        "500000 E, 6000000 N",
        "Farm <b>a</b>: No. 1–3; 3 proposed; hub 100 m, rotor 100 m, tip 150 m",
        "In the photo, 2 of 3 hubs and 2 of 3 tips show",
        "355°",
        "hidden by the earth",
        "compliance with no planning standard",
    ):
        assert words in pages[2]
    assert [len(page.images) for page in PdfReader(tmp_path / "o.pdf").pages[:3]] == [1, 1, 0]


def test_a_wireline_and_a_map_need_no_photo(hinter, site, tmp_path):
    farms = site / "a.csv", "--layout", site / "b.csv", "--terrain", site / "t.tif"
    outputs = "--wireline", tmp_path / "w.pdf", "--visibility-map", tmp_path / "m.pdf"
    wide = "--set", "farm.sheet_view=cylindrical", "--set", "farm.paper=a1"
    assert hinter("farm", *farms, "--viewpoint", VIEWPOINT, *outputs, *wide).status == 0
    (wireline,) = texts_of(tmp_path / "w.pdf")
    assert "90.0° wide, cylindrical" in wireline and "522 mm away" in wireline
    assert "Over bare earth, 3 of 4 hubs and 3 of 4 tips show" in wireline
    box = PdfReader(tmp_path / "w.pdf").pages[0].mediabox
    assert np.multiply([box.width, box.height], 25.4 / 72) == pytest.approx([841, 297], abs=0.5)
    maps = texts_of(tmp_path / "m.pdf")
    subjects = "all farms together", "show: a", "show: b", "Which farms show"
    assert all(subject in page for subject, page in zip(subjects, maps, strict=True))
    assert "4 tips:" in maps[0] and "2 km" in maps[0] and "Both farms" in maps[3]


@pytest.mark.parametrize("seed", range(8))
def test_a_view_is_filled_by_the_photo_and_true_from_its_distance(seed):
    random = np.random.default_rng(seed)
    heading_deg, pitch_deg, roll_deg, fov_deg = random.uniform((0, -6, -3, 35), (360, 6, 3, 110))
    photo = np.zeros((300, 400, 3), np.uint8)
    photo[139:142, 219:222] = (255, 0, 0)
    lens = Frame(photo, intrinsics=Intrinsics(fov_deg)).projection
    camera = Camera(lens, space.pose(space.rotation(heading_deg, pitch_deg, roll_deg)))
    spot = lens.rays(np.array([[220, 140]])) @ camera.rotation.T
    (view,) = views.views_of(spot, heading_deg, camera, bool(seed % 2), A1_MM)
    assert min(fov_deg - 6, 53.5) - 0.01 < view.fov_deg < min(fov_deg, 90.01)
    pixels = views.resampled(photo, camera, view)
    assert (pixels[..., 1] > 200).mean() < 0.01
    red = np.argwhere(pixels[..., 0].astype(int) - pixels[..., 1] > 128).mean(axis=0)[::-1] + 0.5
    found_mm = red / pixels.shape[1::-1] * (view.width_mm, view.height_mm)
    assert found_mm == pytest.approx(view.points(spot)[0], abs=1)
    ahead = space.rotation(view.heading_deg + 10)[None, :, 1]
    aside = math.radians(10) if view.cylindrical else math.tan(math.radians(10))
    assert view.points(ahead)[0, 0] - view.width_mm / 2 == pytest.approx(aside * view.distance_mm)


def test_a_wide_farm_gets_more_views_and_a_cylinder_on_a3_comes_in_halves():
    spots = np.array([space.rotation(bearing_deg)[:, 1] for bearing_deg in (-50, -20, 40)])
    flat = views.views_of(spots, 0, None, False, A3_MM)
    assert [view.heading_deg for view in flat] == pytest.approx([325, 40])
    halves = views.views_of(spots[:2], 0, None, True, A3_MM)
    assert [(view.fov_deg, round(view.distance_mm)) for view in halves] == [(45, 508)] * 2


@pytest.mark.parametrize("seed", range(5))
def test_numbers_never_overlap(seed):
    points = np.random.default_rng(seed).normal(30, 2, (40, 2))
    placed = labels.beside(points, (3, 2), np.zeros(2), np.full(2, 60))
    for one, other in itertools.combinations(placed, 2):
        assert (np.abs(one - other) >= (3, 2)).any()
    row = labels.in_a_row(points[:, 0], 4, 0, 200)
    assert np.diff(row[np.argsort(points[:, 0])]).min() > 3.999 and row.min() >= 2
