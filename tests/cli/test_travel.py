import json
import struct

import numpy as np
import pytest
from PIL import Image

from hinter.core import space
from hinter.measure.paths import path_error
from tests import walks
from tests.footage import write_video

LENS = ("--fov", 65)


@pytest.fixture(scope="module")
def magenta(tmp_path_factory):
    path = tmp_path_factory.mktemp("object") / "magenta.png"
    Image.new("RGBA", (8, 8), (255, 0, 255, 255)).save(path)
    return path


def at(index):
    x, y = walks.camera(index).pixels(walks.SPOT_M[None])[0]
    return f"{x:.0f},{y:.0f},{index}"


def is_magenta(path):
    red, green, blue = np.asarray(Image.open(path), int).transpose(2, 0, 1)[:3]
    return (red > green + 70) & (blue > green + 70)


@pytest.mark.parametrize("flags", [(), ("--live", "--frames", 25)])
def test_a_tum_file_starts_at_the_first_camera_with_z_up(hinter, walk, tmp_path, flags):
    assert hinter("track", walk, "-o", tmp_path / "a.TUM", *LENS, *flags).status == 0
    rows = np.loadtxt(tmp_path / "a.TUM")
    truth = walks.true_poses(len(rows))
    assert len(rows) == (25 if flags else 60)
    assert rows[:, 0] == pytest.approx(np.arange(len(rows)) / 30, abs=1e-3)
    assert not rows[0, 1:4].any()
    right, down, forward = space.from_quaternion(rows[0, 4:]).T
    assert forward[0] == pytest.approx(0, abs=1e-6)
    assert min(forward[1], right[0], -down[2]) > 0.95
    assert path_error(rows[:, 1:4], truth[:, :3, 3]) < 0.04
    assert rows[-1, 1] > 0.5
    assert abs(rows[-1, 3]) < 0.15 * rows[-1, 1]


def test_the_glb_camera_follows_the_same_path_with_y_up(hinter, walk, tmp_path):
    for name in ("a.tum", "a.glb"):
        assert hinter("track", walk, "-o", tmp_path / name, *LENS).status == 0
    rows, data = np.loadtxt(tmp_path / "a.tum"), (tmp_path / "a.glb").read_bytes()
    magic, version, length, text_bytes = struct.unpack_from("<4sIII", data)
    assert (magic, version, length) == (b"glTF", 2, len(data))
    document, numbers = json.loads(data[20 : 20 + text_bytes]), data[28 + text_bytes :]
    times_s, positions, turns = (
        np.frombuffer(numbers, "<f4", view["byteLength"] // 4, view["byteOffset"]).reshape(60, -1)
        for view in document["bufferViews"]
    )
    assert times_s[:, 0] == pytest.approx(rows[:, 0], abs=1e-5)
    assert positions == pytest.approx(rows[:, [1, 3, 2]] * (1, 1, -1), abs=1e-5)
    looks = -space.from_quaternion(turns[-1].astype(float))[:, 2]
    assert looks == pytest.approx(
        space.from_quaternion(rows[-1, 4:])[[0, 2, 1], 2] * (1, 1, -1), abs=1e-4
    )
    assert np.degrees(document["cameras"][0]["perspective"]["yfov"]) == pytest.approx(39.4, abs=0.1)


def test_an_object_stands_at_its_pixel_and_goes_behind_the_bench(hinter, walk, magenta, tmp_path):
    place = ("--object", magenta, "--at", at(10), "--object-size", 0.6, "--scene", "empty")
    run = hinter("render", walk, "-o", tmp_path / "frames", *place, *LENS)
    assert run.status == 0, run.err
    first, clicked, last = (is_magenta(tmp_path / f"frames/{i:06d}.png") for i in (0, 10, 59))
    for index, shown in ((0, first), (10, clicked)):
        rows, columns = np.nonzero(shown)
        true = walks.camera(index)
        x, y = true.pixels(walks.SPOT_M[None])[0]
        side_px = 0.6 * true.projection.focal_px / true.distances(walks.SPOT_M[None])[0]
        assert rows.max() == pytest.approx(y, abs=0.2 * side_px)
        assert np.ptp(rows) == pytest.approx(side_px, rel=0.25)
        assert abs(columns.mean() - x) < 0.25 * side_px
    assert last.sum() < 0.3 * first.sum()


def test_with_nothing_else_to_go_by_an_object_stands_on_the_ground(hinter, magenta, tmp_path):
    Image.fromarray(walks.images()[0][50:]).save(tmp_path / "lawn.png")
    twice = ("--object", magenta, "--object", magenta, "--scene", "empty", "--view", "objects")
    assert hinter("render", tmp_path / "lawn.png", "-o", tmp_path / "a.png", *twice).status == 0
    shown, alpha = (
        is_magenta(tmp_path / "a.png"),
        np.asarray(Image.open(tmp_path / "a.png"))[..., 3],
    )
    assert np.nonzero(shown)[0].max() > 0.6 * len(shown)
    assert ((alpha > 40) & ~shown).sum() > 200  # their shadows
    starts = np.diff(shown.any(axis=0).astype(int)) == 1
    assert starts.sum() == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--at", "240,1"), "that is sky"),
        (("--at", "480,100"), "outside the picture, which is 480×270"),
        (("--at", "-1,100"), "outside the picture"),
        (("--at", "240,200,60"), "no frame 60. Its last is 59"),
        (("--at", "240"), "X,Y or X,Y,FRAME"),
        (("--at", "1,200", "--at", "2,200"), "Each --at needs an --object"),
        (("--object-size", "0"), "Bad --object-size 0"),
        (("--object-size", "nan"), "Bad --object-size nan"),
    ],
)
def test_a_bad_place_or_size_is_refused(hinter, walk, magenta, tmp_path, flags, cause):
    run = hinter("render", walk, "-o", tmp_path / "a.mp4", "--object", magenta, *flags)
    assert run.status
    assert cause in run.err
    assert not (tmp_path / "a.mp4").exists()


def test_a_model_with_no_depth_is_told_why_it_cannot_track(hinter, walk, key_model, tmp_path):
    run = hinter("track", walk, "-o", tmp_path / "a.tum", "--model", key_model)
    assert run.status
    assert "needs depth" in run.err


def test_evaluate_scores_a_path_against_the_true_one(hinter, tmp_path):
    write_video(tmp_path / "video.mp4", walks.images()[10:34:2])
    vision = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    poses = walks.true_poses()[10:34:2]
    rows = [(i / 30, *p[:3, 3], *space.quaternion(p[:3, :3] @ vision)) for i, p in enumerate(poses)]
    np.savetxt(tmp_path / "poses.txt", rows, header="time tx ty tz qx qy qz qw")
    run = hinter("evaluate", tmp_path, "--json", "--no-colmap")
    (row,) = json.loads(run.out)["fast"]["paths"].values()
    assert row["travels"]
    assert row["solved"]["path_error"] < 0.01
    assert row["solved"]["rotation_error_deg"] < 0.5
    assert row["solved"]["slide_px"] < 1.5
