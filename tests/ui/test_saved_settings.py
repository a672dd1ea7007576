import cv2
import pytest

from hinter.core import resources
from hinter.scene.settings import Settings
from hinter.scene.settings_file import load_settings, save_settings
from hinter.ui import choices
from tests.standins import FakeCapture


@pytest.fixture
def camera(monkeypatch):
    """It is listed, but does not open."""
    monkeypatch.setattr(cv2, "VideoCapture", fake := FakeCapture())
    monkeypatch.setattr(choices, "camera_names", lambda: {2: "Desk"})
    fake.present = False
    return fake


def showing(app, source):
    app.until(lambda: app.bridge.status.source and app.editor.settings.source.name == source)
    app.launch.saved_settings.save()
    return app


def remembered():
    return load_settings(resources.settings_file())[0].source.name


@pytest.mark.parametrize(("before", "after"), [("2", "2"), ("auto", "auto"), ("gone.mp4", "auto")])
def test_the_demo_is_not_remembered_when_it_stands_in_for_a_camera(start, camera, before, after):
    save_settings(Settings().changed({"source.name": before}), resources.settings_file())
    showing(start(bare=True, scene_name="empty"), "demo").close()
    assert remembered() == after
    camera.present = True
    showing(start(bare=True, scene_name="empty"), "2")
    assert remembered() == "2"


def test_the_demo_is_remembered_once_the_user_chooses_it(start, camera, photo):
    app = showing(start(bare=True, scene_name="empty"), "demo")
    for source in (str(photo), "demo"):
        app.editor.change({"source.name": source})
        showing(app, source)
        assert remembered() == source
