"""Commands keep their inputs, what they have captured, and the user's other files."""

import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from hinter.core import process
from hinter.core.writing import CheckedFile, clear_leftovers, write_bytes
from hinter.inference import deadline
from hinter.output.export import Export
from hinter.runtime.offline.stopping import stopped_by_signals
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


@pytest.mark.parametrize("name", ["a.gif", "a.mp4", "a.png"])
@pytest.mark.parametrize("swallowed_at", [0, -1])
def test_a_signal_whose_exit_is_swallowed_still_keeps_the_earlier_file(
    tmp_path, name, swallowed_at, monkeypatch
):
    pictures = [(town((160, 90))[0], index / 30) for index in range(3)]
    write, sizes = CheckedFile.write, []
    monkeypatch.setattr(CheckedFile, "write", lambda *given: sizes.append(n := write(*given)) or n)
    Export(tmp_path / name).write(pictures, 30)
    countdown = iter(range(swallowed_at % len(sizes), -(10**6), -1))

    def swallowing(*given):
        if next(countdown) == 0:
            with suppress(SystemExit):
                signal.raise_signal(signal.SIGTERM)
        return write(*given)

    monkeypatch.setattr(CheckedFile, "write", swallowing)
    (tmp_path / name).write_text("earlier")
    with pytest.raises(SystemExit, match=str(128 + signal.SIGTERM)), stopped_by_signals():
        Export(tmp_path / name).write(pictures, 30)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_export_that_is_stopped_among_earlier_frames_says_so(tmp_path, caplog):
    def stopped():
        yield from pictures[:2]
        raise SystemExit

    pictures = [(town((160, 90))[0], index / 30) for index in range(5)]
    Export(tmp_path).write(pictures, 30)
    with pytest.raises(SystemExit):
        Export(tmp_path).write(stopped(), 30)
    assert re.search(r"Stopped after 2 frames.* 3 of an earlier .* 000002.png to", caplog.text)


@posix
def test_the_next_run_clears_what_a_killed_one_left_and_nothing_else(key_model, tmp_path, until):
    def started(name):
        arguments = "render", "demo", "--model", key_model, "-o", str(tmp_path / "made" / name)
        return subprocess.Popen(process.command("hinter", *arguments), env=process.environment())

    with started("a.gif") as child:
        (partial,) = until(lambda: list(tmp_path.glob("made/.*")))
        clear_leftovers(partial.parent)
        was_kept_while_in_use = partial.exists()
        child.kill()
    (tmp_path / "made/.mine.part").touch()
    write_bytes(tmp_path / "made/b.bin", b"")
    assert was_kept_while_in_use
    assert {path.name for path in partial.parent.iterdir()} == {".mine.part", "b.bin"}


def test_a_mask_is_written_in_the_format_that_its_name_asks_for(run):
    for out in ("masks.v2", "matte.mov", "one.png", "one.exr"):
        assert run("mask", "a.jpg", "--layer", "sky", "--frames", 3, "-o", out).status == 0
    mask = np.asarray(Image.open("masks.v2/000000.png"))
    assert np.ptp(mask) == 255
    assert np.array_equal(Image.open("one.png"), mask)
    assert OpenEXR.File("one.exr").channels()["Y"].pixels == pytest.approx(mask / 255, abs=1e-3)
    frames = frames_of("matte.mov")
    assert len(frames) == 3
    assert np.abs(frames[0].image - mask[..., None].astype(int)).mean() < 1
    refused = run("mask", "a.jpg", "--layer", "sky", "-o", "matte.avi")
    assert (refused.status, ".mov" in refused.err, Path("matte.avi").exists()) == (1, True, False)


def test_depth_is_written_as_exr_and_refused_in_a_format_without_metres(run, hinter):
    for out in ("d.exr", "d.tif"):
        assert hinter("depth", "a.jpg", "-o", out).status == 0
    distances_m = OpenEXR.File("d.exr").channels()["Z"].pixels
    assert distances_m.min() > 0
    assert np.array_equal(distances_m, Image.open("d.tif"))
    refused = hinter("depth", "a.jpg", "-o", "d.mp4")
    assert (refused.status, ".exr" in refused.err, Path("d.mp4").exists()) == (1, True, False)


def test_photos_that_share_a_stem_get_a_mask_each(run):
    Image.new("RGB", (80, 60), "grey").save("a.png")
    Image.new("RGB", (40, 30), "grey").save("b.png")
    assert run("mask", ".", "--stills", "--layer", "sky", "-o", "out").status == 0
    sizes = {}
    for path in Path("out").iterdir():
        with Image.open(path) as mask:
            sizes[path.name] = mask.size
    assert sizes == {"a.jpg.png": (160, 90), "a.png.png": (80, 60), "b.png": (40, 30)}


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
