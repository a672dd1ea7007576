import csv
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from hinter import Engine, Frame
from hinter.core import space
from hinter.sources.video import VideoFile
from tests.footage import town, view, write_video
from tests.standins import mjpeg_stream

ROOT = Path(__file__).parents[2]
IMAGE, IS_SKY = town((640, 360))


@pytest.fixture
def photo(odd_folder):
    Image.fromarray(IMAGE).save(odd_folder / "town.png")
    return odd_folder / "town.png"


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def separately(*arguments, env=None, **more):
    command = [sys.executable, "-X", "importtime", ROOT / "main.py", *arguments]
    environment = {k: v for k, v in os.environ.items() if k != "DISPLAY"} | (env or {})
    return subprocess.run(command, capture_output=True, text=True, env=environment, **more)


def test_render_draws_turbines_only_on_the_sky_and_says_which_scene(hinter, key_model, photo):
    run = hinter("render", photo, "-o", photo.with_name("out.png"), "--model", key_model)
    changed = np.abs(pixels(photo.with_name("out.png")) - IMAGE.astype(int)).max(axis=2) > 12
    assert (run.status, run.out) == (0, "")
    assert "wind-farm" in run.err
    assert changed[IS_SKY].sum() > 300
    assert changed[~IS_SKY].sum() < 10


def test_a_photo_makes_frames_in_which_the_rotors_turn(hinter, key_model, photo, tmp_path):
    hinter(
        "render",
        photo,
        "-o",
        tmp_path / "out",
        "--frames",
        3,
        "--model",
        key_model,
        "--view",
        "objects",
    )
    assert names(tmp_path / "out") == ["000000.png", "000001.png", "000002.png"]
    first, last = (pixels(tmp_path / "out" / f"00000{index}.png") for index in (0, 2))
    assert first.shape == (360, 640, 4)
    assert (first[..., 3] != last[..., 3]).sum() > 100


def test_the_mask_view_is_white_where_the_layers_hide(hinter, key_model, photo, tmp_path):
    hinter("render", photo, "-o", tmp_path / "m.png", "--view", "mask", "--model", key_model)
    assert ((pixels(tmp_path / "m.png")[..., 0] > 127) != IS_SKY).mean() > 0.995


def test_a_rotated_video_keeps_its_frames_and_is_turned_once(hinter, key_model, tmp_path):
    stored = [np.ascontiguousarray(np.rot90(IMAGE, -1))] * 7
    path = write_video(tmp_path / "in.mp4", stored, prepare=lambda s: s.set_display_rotation(90))
    assert hinter("render", path, "-o", tmp_path / "out.mp4", "--model", key_model).status == 0
    with VideoFile(tmp_path / "out.mp4") as video:
        frames = list(video.frames())
    assert len(frames) == 7
    assert np.abs(frames[-1].image - IMAGE.astype(int)).mean() < 4


def test_mask_names_files_as_the_source_does(hinter, key_model, photo, tmp_path):
    Image.fromarray(IMAGE[::-1, :301]).save(photo.with_name("upside down.jpg"))
    video = write_video(tmp_path / "in.mp4", [IMAGE] * 3)
    for index, source in enumerate((photo, photo.parent, video)):
        options = ("--stills", "--set", "source.mirror=true", "--model", key_model)
        assert (
            hinter("mask", source, "--layer", "sky", "-o", tmp_path / str(index), *options).status
            == 0
        )
    assert names(tmp_path / "0") == ["town.png"]
    assert names(tmp_path / "1") == ["town.png", "upside down.png"]
    assert names(tmp_path / "2") == ["000000.png", "000001.png", "000002.png"]
    assert ((pixels(tmp_path / "1/upside down.png") > 127) == IS_SKY[::-1, :301]).mean() > 0.995


def test_raw_is_the_models_output_scaled_bilinearly(hinter, photo, tmp_path):
    hinter("mask", photo, "--layer", "sky", "--raw", "-o", tmp_path / "raw")
    with Engine(threaded=False) as engine:
        engine.submit(Frame(IMAGE))
        wanted = cv2.resize(engine.get_result().layers["sky"].confidence, (640, 360)) * 255
    assert np.abs(pixels(tmp_path / "raw/town.png") - wanted).max() < 1.5


def test_track_writes_the_contracts_columns_and_signs(hinter, key_model, tmp_path):
    wide = town()[0]
    images = [view(wide, space.rotation(i, 0.5 * i, 0.25 * i)) for i in range(5)]
    for index, image in enumerate([*images, np.zeros_like(images[0])]):
        Image.fromarray(image).save(tmp_path / f"{index}.png")
    hinter("track", tmp_path, "-o", tmp_path / "t.csv", "--fov", 45, "--model", key_model)
    header, *rows = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert header == ["frame", "time_s", "heading_deg", "pitch_deg", "roll_deg", "lost"]
    assert np.allclose(np.float64(rows[4]), [4, 4 / 30, 4, 2, 1, 0], atol=0.03)
    assert rows[5][2:] == [*rows[4][2:5], "1"]


def test_a_stream_needs_frames(hinter, tmp_path):
    with mjpeg_stream(IMAGE) as url:
        assert "--frames" in hinter("render", url, "-o", tmp_path / "out").err
        assert hinter("render", url, "-o", tmp_path / "out", "--frames", 2).status == 0
    assert len(names(tmp_path / "out")) == 2


def test_the_saved_marker_is_at_true_size_and_anchors_its_scene(hinter, key_model, tmp_path):
    assert hinter("marker", "-o", tmp_path / "m.pdf").status == 0
    hinter("marker", "-o", tmp_path / "m.png", "--set", "scene.marker_size_m=0.1")
    with Image.open(tmp_path / "m.png") as page:
        assert page.width / page.info["dpi"][0] * 0.0254 == pytest.approx(0.1 * 8 / 6, abs=0.001)
    options = ("--scene", "marker", "--view", "objects", "--model", key_model)
    hinter("render", tmp_path / "m.png", "-o", tmp_path / "out.png", *options)
    assert pixels(tmp_path / "out.png")[..., 3].any()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("render gone.mp4 -o out.mp4", "gone.mp4"),
        ("render town.png -o out.xyz", ".xyz"),
        ("render town.png -o town.png", "is the input"),
        ("render town.png -o town.png/out.mp4", "not a folder"),
        ("render . -o .", "is the input"),
        ("render . -o town.png", "is the input"),
        ("render town.png -o out.png --set occlusion.colour=1", "occlusion.colour"),
        ("render town.png -o out.png --set occlusion.enabled", "KEY=VALUE"),
        ("render town.png -o out.png --fov 400", "fov"),
        ("render town.png -o out.png --scene nowhere", "nowhere"),
        ("render town.png -o out.png --model none.onnx", "none.onnx"),
        ("render town.png -o out.png --backend litert", "litert"),
        ("mask town.png --layer sky -o .", "is the input"),
        ("mask town.png --layer water -o out --set model.names=precise", "models get precise"),
        ("render town.png -o out.png --object gone.glb", "gone.glb"),
        ("render town.png -o out.png --object a.fbx", "export it as GLB"),
        ("render demo -o town.png --object town.png", "is the input"),
        ("render town.png -o out.png --caption", "--layout"),
        ("farm a.csv", "--viewpoint"),
        ("farm a.csv --viewpoint 5,5 --column size=3", "ROLE=NAME"),
        ("track town.png -o town.png", "is the input"),
        ("evaluate .", "no labelled"),
        ("bench --peers .", "TopFormer"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(hinter, photo, monkeypatch, arguments, named):
    monkeypatch.chdir(photo.parent)
    run = hinter(*arguments.split())
    assert run.status == 1
    assert named in run.err
    assert names(photo.parent) == ["town.png"]
    assert np.array_equal(pixels(photo), IMAGE)


def test_doctor_reports_gl_runtimes_and_cameras(hinter):
    run = hinter("doctor")
    assert run.status == 0
    assert all(word in run.out for word in ("OpenGL", "onnxruntime: 1.", "litert: 2.", "Cameras"))


def test_render_needs_no_display_no_qt_and_only_opengl_3_3(photo, tmp_path):
    limited = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
    run = separately("render", photo, "-o", tmp_path / "out.png", env=limited)
    assert run.returncode == 0
    assert "moderngl" in run.stderr
    assert "PySide6" not in run.stderr


def test_too_old_an_opengl_is_explained(photo, tmp_path):
    run = separately(
        "render", photo, "-o", tmp_path / "o.png", env={"MESA_GL_VERSION_OVERRIDE": "2.1"}
    )
    assert run.returncode == 1
    assert "Cannot start OpenGL 3.3" in run.stderr


@pytest.mark.parametrize("name", ["out.mp4", "out.png"])
def test_a_full_disk_is_reported(photo, tmp_path, name):
    resource = pytest.importorskip("resource")  # Windows has no such limits

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    run = separately(
        "render", photo, "-o", tmp_path / name, "--frames", "5", preexec_fn=little_room
    )
    assert run.returncode == 1
    assert f"Cannot write {tmp_path / name}: File too large" in run.stderr
    assert "Traceback" not in run.stderr
    assert not list(tmp_path.glob("*out*"))
