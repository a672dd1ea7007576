import pytest

from hinter.core.frame import Frame
from hinter.editing.editor import Editor
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import Settings


class Holder:
    """Stands in for the session and the window: it holds what is edited, and what it was told."""

    def __init__(self):
        self.settings = Settings().changed({"scene.name": "empty", "source.name": "demo"})
        self.scene, self.told = load_scene("empty"), []

    @property
    def shown_scene(self):
        return self.scene

    def change(self, changes, scene=None):
        settings = self.settings.changed(changes)
        named = load_scene(changes["scene.name"]) if "scene.name" in changes and not scene else None
        self.settings, self.scene = settings, scene or named or self.scene

    def on_settings(self):
        self.told.append("settings")

    def on_refused(self):
        self.told.append("refused")

    def on_failure(self, part, error):
        self.told.append(str(error))


@pytest.fixture
def holder():
    return Holder()


@pytest.fixture
def editor(holder):
    return Editor(holder, holder)


@pytest.fixture
def state_of(keyed):
    """The state of one picture, with its own masks."""

    def state(image, *objects, **changes):
        changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
        with offline_pipeline(keyed.changed(changes)) as pipeline:
            pipeline.stage("", Scene(objects=objects))
            (found,) = pipeline.step(Frame(image, 0, 0.0), 0)
        assert not found.assets.failures
        return found

    return state
