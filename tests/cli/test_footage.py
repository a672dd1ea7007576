"""Footage with bars, a fade or a cut gives what the clean footage gives."""

import json
import struct

import numpy as np
import pytest
from PIL import Image

from tests.footage import figure, textured, town, with_person, write_video
from tests.loaders.test_plain_meshes import write_obj
from tests.media import frames_of
from tests.networks import LAND, PERSON

VIEW = town((240, 132))[0]
INSIDE = np.s_[24:156, 40:280]


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.fixture
def run(hinter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = np.zeros((180, 320, 3), np.uint8)
    whole[INSIDE] = VIEW
    whole[165:170, 100:200] = 255  # a subtitle
    Image.fromarray(VIEW).save("clean.png")
    Image.fromarray(whole).save("barred.png")

    def succeeding(*arguments):
        done = hinter(*arguments)
        assert done.status == 0, done.err
        return done

    return succeeding


@pytest.mark.parametrize("command", ["render", "mask", "depth"])
def test_the_picture_inside_bars_gets_what_it_gets_without_them(run, key_model, command):
    options = {
        "render": ("--model", key_model, "--scene", "wind-farm"),
        "mask": ("--model", key_model, "--layer", "sky"),
        "depth": (),
    }
    for name in ("clean", "barred"):
        run(command, f"{name}.png", *options[command], "-o", f"{name}-out.tif")
    expected = (
        read("barred.png").copy() if command == "render" else np.zeros_like(read("barred-out.tif"))
    )
    expected[INSIDE] = read("clean-out.tif")
    assert not np.array_equal(expected, read("barred.png"))
    assert np.array_equal(read("barred-out.tif"), expected)


def test_another_size_keeps_the_bars_and_another_shape_has_none(run, key_model):
    for size in ("640x360", "60x100"):
        run("render", "barred.png", "--model", key_model, "--size", size, "-o", f"{size}.png")
    lit = read("640x360.png")[:320].max(axis=2) > 20
    assert (lit[48:312, 80:560].all(), lit[:46].any(), lit[:, :78].any()) == (True, False, False)
    assert read("60x100.png").max(axis=2).min() > 20


def test_at_takes_the_files_pixels(run, hinter, tmp_path):
    given = "--scene", "empty", "--object", write_obj(tmp_path, "Kd 1 0 0")["file"], "--at"
    run("render", "clean.png", *given, "100,110", "-o", "a.png")
    run("render", "barred.png", *given, "140,134", "-o", "b.png")
    assert not np.array_equal(read("a.png"), VIEW)
    assert np.array_equal(read("b.png")[INSIDE], read("a.png"))
    refused = hinter("render", "barred.png", *given, "140,170", "-o", "c.png")
    assert (refused.status, "240×132 inside bars, from 40,24" in refused.err) == (1, True)


def test_an_exported_camera_fits_the_file_with_its_bars(run, tmp_path):
    clip = write_video(tmp_path / "in.mp4", [read("barred.png")] * 3, [0, 0.04, 0.08])
    told = run("track", clip, "--live", "--fov", 90, "-o", "a.glb").err
    data = (tmp_path / "a.glb").read_bytes()
    (camera,) = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["cameras"]
    assert camera["perspective"]["yfov"] == pytest.approx(2 * np.arctan(90 / 120))
    assert "In Blender, set 320×180 and 25 fps before importing. Then move all keys" in told


def test_a_fade_from_black_chooses_the_scene_that_the_picture_suits(
    run, hinter, key_model, tmp_path
):
    images = [np.uint8(VIEW * min(number / 4, 1)) for number in range(12)]
    clip = write_video(tmp_path / "in.mp4", images)
    told = run("render", clip, "--model", key_model, "-o", "out").err
    assert "wind-farm suits frame 4" in told
    assert "in view" not in told
    assert len(frames_of("out")) == 12
    model = write_obj(tmp_path, "Kd 1 0 0")["file"]
    refused = hinter("render", clip, "--object", model, "--at", "100,110", "-o", "a.png")
    assert (refused.status, "frame 0 is blank" in refused.err) == (1, True)


@pytest.mark.parametrize("other_room", [0, 1], ids=["the same room", "another room"])
def test_a_vertical_crop_jumps_with_a_cut(run, key_model, tmp_path, other_room):
    size = (320, 180)
    shots = [
        with_person(textured(size, LAND, seed), figure(size, x, 70, 20))
        for seed, x in ((0, 70), (other_room, 250))
    ]
    clip = write_video(tmp_path / "in.mp4", [shots[0]] * 8 + [shots[1]] * 8)
    run("render", clip, "--model", key_model, "--scene", "empty", "--size", "90x160", "-o", "out")
    for frame in frames_of("out"):
        head = np.abs(frame.image[62] - np.array(PERSON)).max(axis=1) < 45
        assert np.flatnonzero(head).mean() == pytest.approx(45, abs=6), frame.index
