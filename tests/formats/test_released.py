"""Files as each released format wrote them. They never change, and must always open whole."""

import shutil
import tomllib
from pathlib import Path

import pytest

from hinter.inference.manifest import read_manifest
from hinter.scene.scene_file import load_scene
from hinter.scene.settings_file import load_settings

READERS = {
    "settings": lambda p: load_settings(p)[0],
    "scene": load_scene,
    "manifest": read_manifest,
}


def holds(loaded, written):
    if isinstance(written, dict):
        return all(holds(loaded[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(loaded) == len(written) and all(map(holds, loaded, written))
    return loaded in (written, str(Path.cwd() / str(written)))  # a path is made absolute


def with_shots(scene):
    """Where the values of a scene of format 1 to 3 are to be found now."""
    shots = [shot for shot in (scene.pop("outlook", {}), *scene.pop("viewpoints", [])) if shot]
    if scale := scene.get("settings", {}).pop("occlusion.depth_scale", None):
        shots.append({})
        for shot in shots:
            shot.setdefault("settings", {})["occlusion.depth_scale"] = scale
    return scene | {"shots": shots}


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.toml")), ids=lambda p: p.stem)
def test_it_opens_whole(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(path, path.name)
    written = tomllib.loads(path.read_text("utf-8"))
    if written.pop("format") < 4 and path.stem.startswith("scene"):
        written = with_shots(written)
    assert holds(READERS[path.stem.split("-")[0]](Path(path.name)).model_dump(mode="json"), written)
