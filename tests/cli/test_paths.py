import numpy as np
import pytest
from PIL import Image

from hinter.core import space
from hinter.core.frame import Frame
from hinter.scene.anchor_view import AnchorView
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from tests import walks


@pytest.fixture
def card(tmp_path):
    Image.new("RGB", (8, 8), (255, 0, 255)).save(tmp_path / "magenta.png")
    return tmp_path / "magenta.png"


def test_a_path_of_several_frames_goes_with_its_own_object(hinter, walk, card, tmp_path):
    ends_m = np.array([(-0.8, 4.0, 0), (1.0, 3.6, 0)])
    path = ";".join(
        "{:.0f},{:.0f},{}".format(*walks.camera(index).pixels(point_m[None])[0], index)
        for point_m, index in zip(ends_m, (0, 40), strict=True)
    )
    Image.new("RGB", (8, 8)).save(tmp_path / "black.png")
    walker = ("--object", card, "--path", path, "--object-size", 0.3)
    other = ("--object", tmp_path / "black.png", "--at", "30,250", "--object-size", 0.1)
    more = ("--scene", "empty", "--fov", 65, "--frames", 21)
    run = hinter("render", walk, "-o", tmp_path / "a", *walker, *other, *more)
    assert run.status == 0, run.err
    for index in (0, 20):
        red, green, blue = np.asarray(Image.open(tmp_path / f"a/{index:06d}.png"), int).T
        columns, rows = np.nonzero((red > green + 70) & (blue > green + 70))
        true_m = ends_m[0] + np.diff(ends_m, axis=0) * index / 59
        x, y = walks.camera(index).pixels(true_m)[0]
        assert (columns.mean(), rows.max()) == pytest.approx((x, y), abs=8)


def test_a_saved_path_keeps_its_pixels_in_a_solve_with_other_metres(hinter, walk, card, tmp_path):
    """It was drawn in a world three times as large as the true one."""
    foot_m, start_m = np.array([(-0.8, 4.0, 0), (1.0, 3.6, 0)])
    camera = walks.camera(0)
    level = space.levelled(camera.rotation, np.array([0.0, 0, 1]))
    seen = space.pose(camera.rotation.T @ level, 3 * (foot_m - camera.position) @ camera.rotation)
    path = {
        "points_m": [(3 * (start_m - foot_m) @ level).tolist(), (0, 0, 0)],
        "drawn_in": AnchorView.of(seen, Frame(walks.images()[0])),
    }
    obj = {"id": "a", "kind": "picture", "file": card, "size_m": 0.3, "anchor": "ground"}
    obj |= {"foot": {"place": walks.place_of(foot_m, 0)}, "path": path, "hidden_by": []}
    save_scene(Scene(objects=[obj | {"rotation_deg": (90, 0, 0)}]), tmp_path / "a.toml")
    options = "--scene", tmp_path / "a.toml", "--fov", 65, "--view", "objects"
    assert hinter("render", walk, "-o", tmp_path / "a.png", *options).status == 0
    rows, columns = np.nonzero(np.asarray(Image.open(tmp_path / "a.png"))[..., 3] == 255)
    assert (columns.mean(), rows.max()) == pytest.approx(camera.pixels(start_m[None])[0], abs=5)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("240,200;240,1", "through 240,1: that is sky"),
        ("240,200;480,200", "outside the picture"),
        ("240,200;100,200,60", "Bad --path: "),
        ("240,200", "2 to 100 points"),
        ("240,200;x", "Bad --path 240,200;x"),
    ],
)
def test_a_bad_path_is_refused(hinter, walk, card, tmp_path, path, cause):
    run = hinter("render", walk, "-o", tmp_path / "a.mp4", "--object", card, "--path", path)
    assert run.status
    assert cause in run.err
    assert not (tmp_path / "a.mp4").exists()
