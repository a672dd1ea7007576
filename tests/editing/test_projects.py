"""Each value has one home: nothing of one project reaches another, or outlives a Discard."""

import copy
import random
import shutil
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from hinter.core import resources
from hinter.editing.document import Document
from hinter.editing.startup import start_up
from hinter.scene.homes import scene_values
from hinter.scene.objects.planet import Planet
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import DEFAULTS, IN_A_SCENE, Home, home_of
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.saved_settings import SavedSettings

CHOICES = {
    "scene.background": ["", "blur", "#102030"],
    "occlusion.skyline_distance_m": [200.0, 900.0],
    "light.brightness": [1.0, 2.0],
    "occlusion.depth_scale": [1.0, 1.5, 3.0],
    "camera.heading_deg": [None, 12.0, 250.0],
    "camera.viewpoint": ["", "57.5, -3.1"],
}


class Run:
    """One run of the window's session, editor and files, with no widgets and no model."""

    def __init__(self, qtbot, **options):
        options = {key.replace("_", ".", 1): str(value) for key, value in options.items()}
        self.qtbot = qtbot
        self.startup = startup = start_up({"model.names": []} | options)
        self.bridge = SessionBridge(startup.settings)
        self.editor = self.bridge.editor
        self.document = Document(self.editor)
        self.kept = SavedSettings(self.bridge, startup.remembered, resources.settings_file())
        self.bridge.start()
        source = startup.settings.source.name
        self.editor.put({"source.name": source}, startup.scene, startup.unsaved)
        self.showing(source)

    def showing(self, source):
        def is_open():
            status = self.bridge.status
            return bool(status.source) and self.editor.settings.source.name == source

        self.qtbot.waitUntil(is_open, timeout=30_000)

    def values(self):
        return {key: self.editor.settings.get(key) for key in IN_A_SCENE}

    def quit(self):
        """Unsaved work is discarded."""
        self.document.close()
        self.bridge.close()
        self.kept.save()


class Expected:
    """A project, as a user thinks of it."""

    def __init__(self, source, file=None):
        self.source, self.file = source, file
        self.project, self.shots, self.objects = {}, {}, 0

    def set(self, key, value):
        is_shots = home_of(key) is Home.SHOT
        (self.shots.setdefault(self.source, {}) if is_shots else self.project)[key] = value

    def values(self, source):
        return IN_A_SCENE | self.project | self.shots.get(source, {})

    def content(self, sources):
        return self.objects, [self.values(source) for source in sources]


@pytest.fixture
def photos(tmp_path):
    for name in "abc":
        Image.new("RGB", (64, 48), "grey").save(tmp_path / f"{name}.png")
    return [str(tmp_path / f"{name}.png") for name in "abc"]


@pytest.fixture
def run(qtbot):
    runs = []

    def start(**options):
        if runs:
            runs.pop().quit()
        runs.append(Run(qtbot, **options))
        return runs[-1]

    yield start
    for last in runs:
        last.quit()


@pytest.mark.parametrize("seed", range(6))
def test_files_hold_what_was_saved_and_the_window_shows_its_file_and_edits(
    run, photos, tmp_path, seed
):
    dice = random.Random(seed)
    app = run(source_name=photos[0])
    app.editor.change({"scene.name": "empty"})
    now, past, saved = Expected(photos[0]), [], {}
    for number in range(60):
        step = dice.choices(
            ["set", "add", "undo", "save", "open", "new", "switch", "restart"],
            [8, 2, 3, 4, 3, 1, 4, 1],
        )[0]
        before, state = copy.deepcopy(now), app.editor.state
        if step == "set":
            key = dice.choice(list(CHOICES))
            now.set(key, value := dice.choice(CHOICES[key]))
            app.editor.change({key: value}, object())
        elif step == "add":
            now.objects += 1
            app.editor.edit(app.editor.scene.added(Planet(id="moon", kind="planet")))
        elif step == "undo" and past:
            now = past.pop()
            app.editor.step(back=True)
        elif step == "save":
            file = dice.choice([now.file, None]) or str(tmp_path / f"{number}.toml")
            assert app.document.save(Path(file))
            for earlier in reversed(past):  # undo stays with the file that was last saved to
                if earlier.file != now.file:
                    break
                earlier.file = file
            now.file = file
            saved[file] = copy.deepcopy(now)
        elif step == "open" and saved:
            now = copy.deepcopy(saved[dice.choice(sorted(saved))])
            app.editor.change({"scene.name": now.file}, object())
        elif step == "new":
            now = Expected(now.source)
            app.editor.change({"scene.name": "empty"}, object())
        elif step == "switch":
            now.source = dice.choice(photos)
            app.editor.change({"source.name": now.source}, object())
        elif step == "restart":
            app, past = run(), []
            source = app.editor.settings.source.name
            now = copy.deepcopy(saved[now.file]) if now.file else Expected(now.source)
            assert source in (now.source, before.source)
            now.source = source
        app.showing(now.source)
        if app.editor.state[:2] == state[:2]:  # undo passes over a step that changed nothing
            if len(app.editor.history.past) > len(past):
                app.editor.history.past.pop()
        elif step not in ("undo", "save", "restart"):
            past.append(before)

        assert app.values() == now.values(now.source), (number, step)
        assert len(app.editor.scene.objects) == now.objects
        assert app.editor.scene_file == (now.file and Path(now.file))
        if now.content(photos) != saved.get(now.file, Expected(None)).content(photos):
            assert app.editor.unsaved, (number, step)
        for file, expected in saved.items():
            scene = load_scene(file)
            assert scene.source == expected.source
            held = len(scene.objects), [scene_values(scene, photo) for photo in photos]
            assert held == expected.content(photos), (number, step)
    app.kept.save()
    kept = tomllib.loads(resources.settings_file().read_text())
    del kept["format"]
    assert {f"{group}.{name}" for group in kept for name in kept[group]} <= {
        *DEFAULTS[Home.MACHINE]
    }


def test_each_saved_viewpoint_opens_with_its_own_photo_and_is_kept(run, photos, tmp_path):
    app = run(source_name=photos[0], scene_name="empty")
    for photo, heading_deg in zip(photos[:2], (10, 20), strict=True):
        app.editor.change({"source.name": photo})
        app.showing(photo)
        app.editor.change({"camera.heading_deg": heading_deg})
    app.document.save(file := tmp_path / "farm.toml")
    app = run(source_name=photos[0])
    assert (app.editor.settings.camera.heading_deg, app.editor.unsaved) == (10, False)
    app.document.save(file)
    assert [shot.settings["camera.heading_deg"] for shot in load_scene(file).shots] == [10, 20]


def test_a_new_source_on_the_command_line_starts_a_new_project(run, photos, tmp_path):
    app = run(source_name=photos[0], scene_name="empty")
    app.editor.change({"scene.background": "blur"})
    app.document.save(tmp_path / "old.toml")
    app = run(source_name=photos[1])
    assert (app.editor.scene_file, app.values()) == (None, IN_A_SCENE)
    app = run()
    assert (app.editor.scene_file, app.editor.settings.source.name) == (None, photos[1])


def test_options_outlast_a_bundled_scene_and_are_unsaved_work_in_a_file(run, photos, tmp_path):
    app = run(source_name=photos[0], scene_name="empty")
    app.document.save(file := tmp_path / "a.toml")
    app = run(scene_name=file, camera_fov_deg=80)
    assert (app.editor.settings.camera.fov_deg, app.editor.unsaved) == (80, True)
    app.editor.options = {"camera.fov_deg": 80, "source.name": photos[0]}
    app.editor.change({"scene.name": "orbit"})
    assert (app.editor.settings.camera.fov_deg, app.editor.unsaved) == (80, False)
    app.editor.change({"scene.name": str(file)})
    assert app.editor.settings.camera.fov_deg is None


def test_earlier_settings_open_as_unsaved_work_once_and_are_kept_whole(run, photos):
    earlier = Path(__file__).parents[1] / "formats/settings-2.toml"
    path = resources.settings_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(earlier, path)
    with path.open("a") as file:
        file.write(f"[source]\nname = '{photos[0]}'")
    whole = path.read_text()
    app = run()
    settings = app.editor.settings
    assert (settings.scene.background, settings.occlusion.depth_scale) == ("blur", 1.25)
    assert app.editor.unsaved and "scene.background" in app.startup.problems[0]
    app = run()
    assert (app.values(), app.editor.settings.output.quality) == (IN_A_SCENE, "best")
    assert path.with_stem("settings-earlier").read_text() == whole
