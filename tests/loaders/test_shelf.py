import numpy as np
import pytest
from PIL import Image

from hinter.compose.compose import compose
from hinter.loaders import gaits
from hinter.loaders.shelf import prop, robot, robot_rig
from hinter.loaders.shelf.props import MAKERS
from hinter.loaders.titles import Title
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, save_scene
from hinter.scene.shelf import SHELF, shelf_item
from tests.staging import alone, before_us, state_of

TITLES = [item for item in SHELF if item.group == "Titles"]
GREY = (200, 200, 200)


def pixels_of(title, **changes):
    return Title(title.obj.edited(**changes)).face(48, False).pixels.astype(int)


def points_at(mesh, clip, time_s):
    return np.vstack([one.points() for one in mesh.posed(clip, time_s)])


@pytest.fixture(scope="module")
def mesh():
    return robot(GREY, GREY)


def test_the_shelf_keeps_its_names_and_has_a_thumbnail_for_each():
    names = [
        "robot",
        "chrome-ball",
        "disco-ball",
        "trophy",
        "knot",
        "heart",
        "map-pin",
        "balloon",
        "planet",
    ]
    names += [f"{look}-title" for look in ["headline", "cinema", "gold", "neon", "retro", "label"]]
    assert [item.name for item in SHELF] == names
    assert shelf_item("Chrome Ball") is SHELF[1]
    for item in SHELF:
        with Image.open(item.thumbnail) as thumbnail:
            assert thumbnail.size == (256, 256)


def test_all_of_it_is_saved_with_no_file(tmp_path):
    scene = Scene(objects=[item.obj.edited(id=item.name) for item in SHELF])
    save_scene(scene, tmp_path / "all.toml")
    opened = load_scene(str(tmp_path / "all.toml"))
    assert opened.objects == scene.objects
    assert not opened.files


def test_an_object_is_named_on_the_command_line_unless_a_file_has_that_name(
    hinter, key_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (320, 180), (90, 90, 90)).save("wall.png")
    given = "render", "wall.png", "--scene", "empty", "--model", key_model, "-o", "o.png"
    assert hinter(*given, "--object", "heart").status == 0
    with Image.open("o.png") as picture:
        assert (np.asarray(picture, int)[..., :3] @ (1, -1, 0) > 25).sum() > 1500
    assert "on the shelf. It has robot, " in hinter(*given, "--object", "hart").err
    (tmp_path / "heart").write_text("no video")
    assert hinter(*given, "--object", "heart").status == 1


@pytest.mark.parametrize("name", ["robot", *MAKERS])
def test_every_surface_faces_outward(mesh, name):
    """Their backs are culled, so one that is inside out would be missing."""
    for placement in (mesh if name == "robot" else prop(name, GREY)).posed("", 0):
        part = placement.part
        first, second, third = part.vertices["position"][part.triangles.T]
        facets = np.cross(second - first, third - first)
        assert (
            (facets * part.vertices["normal"][part.triangles].sum(axis=1)).sum(axis=1) > 0
        ).all()
        assert (facets * (first - part.middle)).sum() > 0


def test_the_robots_feet_neither_sink_nor_slide(mesh):
    times_s = np.linspace(0, mesh.clips["walk"], 25)
    points = np.array([points_at(mesh, "walk", time_s) for time_s in times_s])
    assert np.abs(points[..., 1].min(axis=1)).max() < 0.002
    over_the_ground = points + np.outer(times_s / times_s[-1], (0, 0, robot_rig.STRIDE))[:, None]
    is_planted = np.maximum(points[1:, :, 1], points[:-1, :, 1]) < 1e-4
    assert is_planted.any(axis=1).all()
    assert np.abs(np.diff(over_the_ground, axis=0)[is_planted]).max() < 0.002
    assert gaits.suited_clip(mesh, 0.6) == "walk"
    assert gaits.gait_of(mesh, "walk").stride == pytest.approx(robot_rig.STRIDE, rel=0.02)


@pytest.mark.parametrize("clip", robot_rig.CLIPS)
def test_each_clip_moves_and_loops_without_a_jump(mesh, clip):
    length_s = mesh.clips[clip]
    start, later, end = (points_at(mesh, clip, share * length_s) for share in (0, 0.25, 1 - 1e-5))
    assert np.abs(later - start).max() > 0.03
    assert np.abs(end - start).max() < 1e-3


def test_the_robot_is_drawn_in_its_colours_and_idles_by_default(renderer):
    obj = {"kind": "robot", "anchor": "screen", "position_m": (0, 1.6, 0), "accent": (0, 255, 0)}
    pictures = [
        renderer.image(compose(state_of(obj | more))).astype(int)
        for more in ({}, {"animation": "idle"}, {"animation": "wave"})
    ]
    assert (pictures[0] @ (-1, 1, -1) > 60).sum() > 1000
    assert np.array_equal(pictures[0], pictures[1])
    assert not np.array_equal(pictures[0], pictures[2])


@pytest.mark.parametrize("title", TITLES, ids=lambda title: title.name)
def test_a_look_fits_in_its_card_and_takes_any_text(title):
    plain = pixels_of(title, look="plain")
    for text in ("Your title", "jÄf\nsecond line", "مرحبا", "", " "):
        alpha = pixels_of(title, text=text)[..., 3]
        assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 8
    assert pixels_of(title)[..., 3].sum() != plain[..., 3].sum()
    red, green, blue, _ = np.moveaxis(pixels_of(title, text="💚"), 2, 0)
    assert ((green > red + 40) & (green > blue + 40)).sum() > 500


def test_joined_letters_are_not_spaced_apart():
    cinema = shelf_item("cinema-title").obj.edited(text="مرحبا", family="Noto Naskh Arabic")
    widths = [Title(cinema.edited(look=look)).ink_width for look in ("cinema", "plain")]
    assert widths[0] - widths[1] == pytest.approx(0.24)


def test_a_mirror_shows_the_pictures_own_scenery(renderer):
    image = np.full((180, 320, 3), 110, np.uint8)
    image[:90, :160], image[:90, 160:] = (220, 40, 40), (40, 40, 220)
    ball = before_us("prop", shape="chrome-ball")
    upper = alone(renderer, ball, image=image)[60:85, 125:195, :3].astype(int)
    redness = upper @ (1, 0, -1)
    assert redness.min() < -80 and redness.max() > 80
