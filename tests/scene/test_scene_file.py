import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from hinter.core.errors import HinterError
from hinter.inference.manifest import read_manifest
from hinter.scene import typed
from hinter.scene.homes import as_saved, scene_values, source_to_open
from hinter.scene.scene import Scene
from hinter.scene.scene_file import bundled_scenes, load_scene, save_scene
from hinter.scene.settings import Settings
from hinter.scene.settings_file import load_settings
from tests.fuzzing import fuzzed, mutated

FORMATS = Path(__file__).parents[1] / "formats"


def tree(name):
    return tomllib.loads((FORMATS / name).read_text("utf-8"))


@pytest.mark.parametrize("name", [*bundled_scenes(), *sorted(FORMATS.glob("scene-*"))])
def test_a_saved_scene_opens_as_it_was(name, odd_folder):
    save_scene(scene := load_scene(name), odd_folder / "a.toml")
    assert load_scene(odd_folder / "a.toml") == scene


def test_paths_are_relative_so_a_folder_can_move(tmp_path):
    model = {
        "id": "m",
        "kind": "model",
        "file": tmp_path / "work/objects/a.glb",
        "position_m": (1, 2.5, 3),
    }
    names = {"farm.terrain": "a.hgt", "light.environment": "a.exr", "scene.background": "a.png"}
    settings = {key: str(tmp_path / "work" / name) for key, name in names.items()}
    save_scene(Scene(objects=[model], settings=settings), tmp_path / "work/scenes/a.toml")
    text = (shutil.move(tmp_path / "work", tmp_path / "sent") / "scenes/a.toml").read_text()
    assert text.startswith("format = 4\n")
    assert "[1.0, 2.5, 3.0]" in text
    scene = load_scene(tmp_path / "sent/scenes/a.toml")
    assert scene.files == [tmp_path / "sent/objects/a.glb"]
    assert scene.settings == {key: str(tmp_path / "sent" / name) for key, name in names.items()}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[settings]\nsource.name = "0"', "cannot set source.name"),
        ('[outlook.settings]\n"model.names" = ["a.onnx"]', "cannot set model.names"),
        ('[settings]\n"farm.terrain" = "https://127.0.0.1:9/a.tif"', "fetches nothing"),
        ('[settings]\n"light.environment" = "//server/share/a.exr"', "fetches nothing"),
        ('[outlook]\nsource = "rtsp://127.0.0.1:9/live"', "fetches nothing"),
        (
            "[[objects]]\nid = 'a'\nkind = 'video'\nfile = '\\\\server\\share\\a.mp4'",
            "fetches nothing",
        ),
        ("a = " + "[" * 5000, "recursion"),
    ],
    ids=range(7),
)
def test_a_scene_starts_no_camera_or_model_and_names_no_host(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(f"format = 2\n{text}")
    with pytest.raises(HinterError, match=cause):
        load_scene(tmp_path / "a.toml")


def test_an_alignment_is_only_for_its_own_photo(tmp_path):
    (photo := tmp_path / "garden.jpg").touch()
    scene = Scene(source=photo, shots=[{"source": photo, "settings": {"camera.heading_deg": 5}}])
    assert scene_values(scene, "other.jpg")["camera.heading_deg"] is None
    assert source_to_open(scene, "other.jpg") == str(photo)
    assert scene_values(scene, str(photo))["camera.heading_deg"] == 5


@pytest.mark.parametrize("source", ["0", "stream"])
def test_a_scene_saved_on_a_camera_or_a_stream_does_not_start_it(tmp_path, source):
    (tmp_path / "a.toml").write_text(f"format = 4\nsource = '{source}'")
    assert source_to_open(load_scene(tmp_path / "a.toml"), "demo") == "demo"


def test_a_streams_address_is_not_saved(tmp_path):
    stream = {"source.name": "rtsp://me:secret@127.0.0.1:9/live", "camera.fov_deg": 90}
    save_scene(as_saved(Scene(), Settings().changed(stream)), tmp_path / "a.toml")
    assert "secret" not in (tmp_path / "a.toml").read_text()
    values = scene_values(load_scene(tmp_path / "a.toml"), stream["source.name"])
    assert values["camera.fov_deg"] == 90


def test_a_folder_named_like_a_camera_stays_a_folder(tmp_path):
    (tmp_path / "a.toml").write_text("format = 3\noutlook.source = '001'")
    save_scene(load_scene(tmp_path / "a.toml"), tmp_path / "b.toml")
    assert load_scene(tmp_path / "b.toml").source == str(tmp_path / "001")


def test_an_earlier_scenes_depth_scale_holds_for_every_source():
    scene = load_scene(FORMATS / "scene-3.toml")
    for source in (str(FORMATS / "bridge.jpg"), "other.mp4", "0"):
        assert scene_values(scene, source)["occlusion.depth_scale"] == 1.25


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", -9),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", 1),
    ],
)
def test_a_kill_or_a_full_disk_while_saving_leaves_the_earlier_scene(tmp_path, fault, status):
    pytest.importorskip("resource")  # Windows has no such limits, nor signals
    save_scene(load_scene("orbit"), tmp_path / "a.toml")
    script = (
        "import os, pathlib, resource; from hinter.scene.scene_file import *;"
        f"{fault}\nsave_scene(load_scene('wind-farm'), pathlib.Path('a.toml'))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == status
    assert status < 0 or "Cannot write a.toml: File too large" in run.stderr
    assert load_scene(tmp_path / "a.toml") == load_scene("orbit")


@fuzzed(300)
@given(values=st.sampled_from([tree(f"scene-{n}.toml") for n in (1, 2, 3, 4)]).flatmap(mutated))
def test_a_damaged_scene_is_refused_or_can_be_placed_and_saved(scratch, values):
    (scratch / "a.toml").write_text(tomli_w.dumps(values), "utf-8")
    with suppress(HinterError):
        scene = load_scene(scratch / "a.toml")
        for obj in (obj for obj in scene.objects if obj.kind != "farm"):
            assert np.isfinite(obj.anchor_from_object(1234.5)).all()
        save_scene(scene, scratch / "b.toml")
        assert load_scene(scratch / "b.toml") == scene


@fuzzed(150)
@given(manifest=mutated(tree("manifest-1.toml")), kept=mutated(tree("settings-1.toml")))
def test_a_damaged_manifest_or_settings_file_is_refused_or_read(scratch, manifest, kept):
    (scratch / "a.toml").write_text(tomli_w.dumps(manifest), "utf-8")
    with suppress(HinterError):
        assert read_manifest(scratch / "a.toml").layers
    (scratch / "a.toml").write_text(tomli_w.dumps(kept), "utf-8")
    _, problem = load_settings(scratch / "a.toml")
    is_newer = "left alone" in problem
    assert (is_newer or not problem) == (scratch / "a.toml").exists()


@pytest.mark.parametrize(
    "text",
    [
        "57.5,-3.1",
        "57,5; -3,1",
        "(57.5, −3.1)",
        "57°30'N 3°06'W",
        "3.1 W, 57.5 N",
        "N57.5 W3.1",
        "57.5 -3.1",
    ],
)
def test_a_place_may_be_typed_in_many_ways(text):
    assert typed.place_deg(text) == pytest.approx((57.5, -3.1))


@pytest.mark.parametrize(
    "text",
    [
        "2026-06-05 18:30+02:00",
        "5.6.2026 16:30 UTC",
        "5 June 2026 6:30pm GMT+2",
        "2026:06:05 16:30:00Z",
    ],
)
def test_a_time_may_be_typed_in_many_ways(text):
    assert typed.moment(text) == typed.moment("2026-06-05T16:30Z")


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("light.time", "05/06/2026 10:00", "swapped"),
        ("light.time", "2026-06-05", "incomplete"),
        ("light.time", "2026-06-05 10:00 CST", "offset"),
        ("camera.viewpoint", "-118.4,35", "swapped"),
        ("camera.viewpoint", "57,5,3,1", "LAT,LON"),
        ("occlusion.skyline_by_bearing", "40:8000", "FROM-TO"),
    ],
)
def test_what_is_typed_ambiguously_is_refused(key, text, cause):
    with pytest.raises(HinterError, match=f"{key}.*{cause}"):
        Settings().changed({key: text})
