"""Commands keep their inputs, what they have captured, and the user's other files."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hinter.core import process
from hinter.inference import deadline
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from hinter.sources.stream import Stream
from tests.footage import town
from tests.loaders.test_plain_meshes import write_obj
from tests.media import frames_of
from tests.networks import write_hanging_model
from tests.standins import mjpeg_stream

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs links, modes and signals")


@pytest.fixture
def run(hinter, key_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(town((160, 90))[0]).save("a.jpg")
    return lambda *arguments: hinter(*arguments, "--model", key_model, "--scene", "empty")


@pytest.mark.parametrize(("texture", "out"), [("t.png", "t.png"), ("d/000000.png", "d")])
def test_no_output_replaces_a_file_that_an_object_names(run, tmp_path, texture, out):
    Path("d").mkdir()
    Image.new("RGB", (2, 2)).save(texture)
    model, before = write_obj(tmp_path, f"map_Kd {texture}")["file"], Path(texture).read_bytes()
    refused = run("render", "a.jpg", "--object", model, "-o", out)
    assert (refused.status, Path(texture).read_bytes()) == (1, before)
    assert "must not be replaced" in refused.err


def test_a_mask_does_not_replace_a_label(run):
    Image.new("L", (160, 90), 7).save("a.png")
    refused = run("mask", "a.jpg", "--layer", "sky", "-o", ".")
    assert (refused.status, Image.open("a.png").getextrema()) == (1, (7, 7))
    assert "label" in refused.err


@pytest.mark.parametrize("command", [["render"], ["mask", "--layer", "sky"]])
def test_a_longer_runs_last_frames_are_named_and_kept(run, command):
    assert "earlier run" not in run(*command, "a.jpg", "--frames", 5, "-o", "out").err
    shorter = run(*command, "a.jpg", "--frames", 2, "-o", "out")
    assert "3 of an earlier run's frames: 000002.png to 000004.png" in shorter.err
    assert len(list(Path("out").iterdir())) == 5


@pytest.mark.parametrize(("command", "out"), [("render", "a.mp4"), ("track", "a.csv")])
def test_what_a_stream_gave_before_it_dropped_is_kept(run, command, out):
    with mjpeg_stream(town((160, 90))[0], frames=25) as url:
        cut = run(command, url, "--frames", 1000, "-o", out)
    count = int(re.search(r"connection was lost. The (\d+) frames", cut.err)[1])
    kept = frames_of(out) if command == "render" else np.loadtxt(out, delimiter=",", skiprows=1)
    assert (cut.status, len(kept)) == (1, count)
    assert count >= 20


def test_a_stream_of_garbage_is_given_up(run, monkeypatch):
    monkeypatch.setattr(Stream, "_patience_s", 0.5)
    with mjpeg_stream(town((160, 90))[0], spoilt_from=2) as url:
        ended = run("render", url, "--frames", 1000, "-o", "a.mp4")
    assert (ended.status, "only garbage" in ended.err) == (1, True)


@posix
def test_a_link_stays_a_link_and_a_file_keeps_its_permissions(run):
    for name in ("real.png", "real.toml"):
        Path(name).touch(0o600)
        Path(f"link{name[4:]}").symlink_to(name)
    run("render", "a.jpg", "-o", "link.png")
    save_scene(Scene(), Path("link.toml"))
    for link in Path().glob("link.*"):
        assert (link.is_symlink(), link.stat().st_mode & 0o777) == (True, 0o600)
        assert link.stat().st_size


@posix
@pytest.mark.parametrize("out", ["a.mp4", "a.gif"])
def test_sigterm_leaves_no_temporary_file(key_model, tmp_path, until, out):
    arguments = "render", "demo", "--model", key_model, "-o", str(tmp_path / "made" / out)
    with subprocess.Popen(
        process.command("hinter", *arguments), env=process.environment()
    ) as child:
        until(lambda: list(tmp_path.glob("made/.*")))
        child.terminate()
    assert (child.returncode, list(tmp_path.glob("made/*"))) == (128 + signal.SIGTERM, [])


def test_a_model_that_hangs_is_an_error_that_names_the_frame(hinter, tmp_path, monkeypatch):
    monkeypatch.setattr(deadline, "LEAST_S", 0.5)
    model = write_hanging_model(tmp_path / "hang.onnx")
    ended = hinter("mask", "demo", "--layer", "sky", "--model", model, "-o", tmp_path / "out")
    assert ended.status == 1
    assert re.search(r"Frame 3: The model .*hang.onnx .* gave no result in", ended.err)


@posix
def test_ctrl_c_ends_a_command_whose_model_hangs(tmp_path, until):
    model = write_hanging_model(tmp_path / "hang.onnx")
    arguments = "render", "demo", "--scene=wind-farm", "--model", model, "-o", str(tmp_path / "out")
    with subprocess.Popen(
        process.command("hinter", *arguments), env=process.environment()
    ) as child:
        until((tmp_path / "out/000002.png").exists)
        child.send_signal(signal.SIGINT)
    assert child.returncode == 128 + signal.SIGINT


@posix
def test_loading_colmap_leaves_sigterm_to_hinter():
    script = """
import signal, sys
from hinter.analysis.camera.slam.solvers import colmap
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
colmap()
signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 7
