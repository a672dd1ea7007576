import logging
import os
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
from PySide6.QtCore import Qt

from hinter import Engine
from hinter.core import log, resources
from hinter.inference.model import LoadedModel
from hinter.scene.settings import DECLARED
from hinter.ui import choices, editors
from hinter.ui.workspaces import Workspace
from tests.footage import town, write_video
from tests.standins import FakeCapture, mjpeg_stream

IMAGE = town((640, 480))[0]
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def camera(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", fake := FakeCapture(IMAGE))
    monkeypatch.setattr(choices, "camera_names", lambda: {2: "Desk & Co"})
    yield fake
    fake.may_open.set()


def test_each_editor_changes_its_setting_and_resets(start):
    app = start(output_countdown_s=3, output_sound="auto", window_adaptive=True).ready()
    panel = app.window.panel
    app.window.find_setting()
    typed = {
        "camera.viewpoint": "54, 9",
        "light.time": "2026-06-21 18:30",
        "occlusion.skyline_by_bearing": "1-2:900",
        "farm.terrain_crs": "EPSG:27700",
        "farm.title": "Moor",
        "farm.viewpoint_name": "Church",
        "output.crop_follows": "dog",
        "occlusion.edges": "person: 1",
    }
    assert list(panel.editors) == list(DECLARED)
    for key, editor in panel.editors.items():
        if isinstance(editor, editors.Named):
            continue
        if isinstance(editor, editors.Switch):
            editor.box.click()
        elif isinstance(editor, editors.Choice):
            app.qtbot.keyClick(editor.box, Qt.Key.Key_Down)
        elif isinstance(editor, editors.TextLine):
            app.qtbot.keyClicks(editor.line, typed[key] + "\r")
        else:
            editor.spin.stepBy(1)
        app.until(lambda key=key: app.view.state.settings.get(key) != DECLARED[key].default)
        panel.resets[key].click()
        app.until(lambda key=key: app.view.state.settings.get(key) == DECLARED[key].default)
    assert not app.message()


def test_changes_are_kept_for_the_next_start_but_options_are_not(start, photo, monkeypatch):
    monkeypatch.chdir(photo.parent)
    app = start(source_name=photo.name, view_mode="ghost").ready()
    app.set(occlusion_threshold=0.4)
    app.close()
    monkeypatch.chdir(photo.parent.parent)
    kept = start(bare=True).ready().editor.settings
    assert (kept.source.name, kept.occlusion.threshold) == (str(photo), 0.4)
    assert (kept.view.mode, kept.model.names) == ("composite", ("fast",))


def test_with_no_source_the_first_camera_opens_mirrored_and_says_its_mode(start, camera):
    app = start(bare=True, scene_name="empty")
    app.until(lambda: app.window.status_line.source.text() == "640×480 15 fps YUYV")
    assert np.abs(app.picture() - IMAGE[:, ::-1].astype(int)).mean() < 3
    app.window.find_setting()
    assert "Desk & Co (2)" in app.window.panel.editors["source.name"].box.currentText()
    app.editor.change({"source.camera_size": "1920x1080"})
    app.until(lambda: camera.asked[cv2.CAP_PROP_FRAME_HEIGHT] == 1080)
    camera.frozen = True
    app.until(lambda: "No new picture from camera 2" in app.window.overlay.notice.label.text())


def test_what_was_remembered_and_is_gone_gives_way(start, monkeypatch):
    monkeypatch.setattr(choices, "camera_names", dict)
    resources.settings_file().parent.mkdir()
    resources.settings_file().write_text(
        'format = 1\nsource.name = "gone.mp4"\nscene.name = "x.toml"\nmodel.names = ["gone.onnx"]'
    )
    app = start(bare=True).ready()
    assert (app.editor.settings.source.name, app.editor.settings.model.names) == ("demo", ("fast",))
    assert "gone" in app.message()


def test_a_camera_that_is_slow_to_open_blocks_nothing(start, camera):
    app = start().ready()
    app.window.workspaces.show(Workspace.MODELS)
    camera.may_open.clear()
    app.editor.change({"source.name": "2"})
    app.until(lambda: "Opening" in app.window.overlay.notice.label.text())
    with mjpeg_stream(IMAGE) as url:
        app.editor.change({"source.name": url})
        app.until(lambda: app.view.state.frame.size == (640, 480) and app.masks())
        assert app.editor.settings.source.name == url
        app.until(lambda: "Mask age" in app.window.status_line.figures.text())


@pytest.mark.parametrize("name", ["<b>x.mp4", "x.onnx", "x.toml"])
def test_a_bad_dropped_file_is_named_and_the_window_carries_on(start, tmp_path, name):
    app = start().ready()
    before = app.editor.settings
    (tmp_path / name).write_text("not what it seems")
    app.drop(tmp_path / name)
    app.until(lambda: name in app.message())
    index = app.view.state.frame.index
    app.until(lambda: app.view.state.frame.index > index and app.masks())
    assert app.editor.settings == before
    assert app.window.overlay.message.label.textFormat() == Qt.TextFormat.PlainText


def test_a_dropped_video_plays_pauses_and_seeks(start, tmp_path):
    app = start(scene_name="wind-farm", camera_heading_deg=90).ready()
    app.drop(
        write_video(
            tmp_path / "a.mp4", [np.full((48, 64, 3), 2 * i, np.uint8) for i in range(120)]
        ),
    )
    transport = app.window.transport
    app.until(lambda: transport.isVisible() and app.view.state.frame.size == (64, 48))
    assert app.editor.settings.camera.heading_deg is None
    transport.pause.trigger()
    timeline = app.window.timeline
    app.until(lambda: timeline.content)
    app.qtbot.mouseClick(timeline.viewport(), LEFT, pos=timeline.point_of(None, 3).toPoint())
    app.until(lambda: abs(np.median(app.picture()) - 180) < 8)
    assert app.bridge.status.source.paused


def test_an_output_that_cannot_be_written_is_reported(start, photo):
    app = start(output_folder=str(photo)).ready()
    for action in (app.window.recording.record, app.window.saving.snapshot):
        app.window.overlay.message.hide()
        action.trigger()
        app.until(lambda: "town.png: it is a file" in app.message())
    assert not app.window.recording.record.isChecked()


def separately(*arguments, **environment):
    command = [sys.executable, Path(__file__).parents[2] / "main.py", *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, timeout=120
    )


@pytest.mark.parametrize("integration", ["xcb_glx", "xcb_egl"])
def test_closing_exits_with_status_0(photo, integration):
    run = separately(photo, "--frames", "5", QT_XCB_GL_INTEGRATION=integration)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr


def test_a_source_that_was_asked_for_and_fails_is_an_error():
    run = separately("gone.mp4")
    assert run.returncode == 1
    assert "gone.mp4: No such file" in run.stderr


def test_too_old_an_opengl_is_explained(photo):
    run = separately(photo, MESA_GL_VERSION_OVERRIDE="2.1")
    assert run.returncode == 1
    assert "Cannot start OpenGL 3.3" in run.stderr


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_at_a_display_scale_the_picture_fits_and_drags_land(scale):
    chosen = f"{Path(__file__).with_name('test_picture.py')}"
    command = [sys.executable, "-m", "pytest", "-q", chosen, "-k", "blades or divider"]
    run = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"QT_SCALE_FACTOR": scale}
    )
    assert run.returncode == 0, run.stdout


def test_it_starts_on_wayland(photo, tmp_path_factory, until):
    own = {"XDG_RUNTIME_DIR": str(tmp_path_factory.mktemp("run")), "WAYLAND_DISPLAY": "test"}
    command = ["weston", "--backend=headless-backend.so", "--socket=test", "--no-config"]
    with subprocess.Popen(command, env=os.environ | own, stderr=subprocess.DEVNULL) as weston:
        try:
            until(Path(own["XDG_RUNTIME_DIR"], "test").exists)
            run = separately(photo, "--frames", "5", QT_QPA_PLATFORM="wayland", DISPLAY="", **own)
        finally:
            weston.terminate()
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr


def test_a_hung_model_stops_neither_the_picture_nor_quitting(start, monkeypatch):
    app = start(source_name="demo").ready()
    hung, freed = threading.Event(), threading.Event()
    monkeypatch.setattr(LoadedModel, "infer", lambda *_: (hung.set(), freed.wait()))
    try:
        app.until(hung.is_set)
        shown = app.view.state.frame.captured_s
        app.until(lambda: app.view.state.frame.captured_s > shown + 0.5)
        assert app.window.close()
    finally:
        freed.set()


def test_an_unexpected_error_reaches_the_user_and_the_log_and_the_model_goes_on(start, monkeypatch):
    with log.kept(logging.NullHandler()):
        app = start(source_name="demo").ready()
        with monkeypatch.context() as patch:
            patch.setattr(LoadedModel, "infer", lambda *_: 1 / 0)
            app.until(lambda: "Unexpected ZeroDivisionError" in app.message())
        results = app.bridge.status.pipeline.results
        app.until(lambda: app.bridge.status.pipeline.results > results + 2)
        threading.Thread(target=lambda: {}["lost key"]).start()
        app.until(lambda: "lost key" in app.message())
    logged = resources.log_file().read_text("utf-8")
    assert all(word in logged for word in ("Traceback", "ZeroDivisionError", "lost key"))


def test_a_short_soak_leaks_nothing():
    command = [
        sys.executable,
        Path(__file__).parents[2] / "scripts/soak.py",
        "--minutes=0",
        "--acts=24",
    ]
    run = subprocess.run(command, capture_output=True, text=True, timeout=270)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_pause_gives_two_models_no_work_and_they_have_no_threads_to_spin(start, key_model):
    Engine(threaded=False).close()  # A runtime may start a thread of its own when it is imported.
    threads = psutil.Process().num_threads()  # before the window, whose threads come and go
    with Engine(threaded=False):
        assert psutil.Process().num_threads() <= threads
    app = start(source_name="demo", model_names=[key_model, "fast"], model_slow_s=0.2).ready()
    app.window.workspaces.show(Workspace.MODELS)
    app.window.transport.pause.trigger()
    pipeline = app.bridge.session._pipeline  # the status does not say which frame a model has
    app.until(
        lambda: (
            pipeline.models.reached == pipeline.tracked
            and app.window.status_line.figures.text() == "Paused"
        )
    )
    app.qtbot.wait(400)
    with app.qtbot.assertNotEmitted(app.bridge.updated, wait=400):
        results = pipeline.results
    assert pipeline.results == results


@pytest.mark.parametrize("key", ["occlusion.threshold", "light.visibility_km"])
def test_a_slider_jumps_to_a_click_and_spans_its_limits(qtbot, key):
    edits = []
    qtbot.addWidget(editor := editors.editor_for(key, edits.append))
    editor.show()
    low, high = DECLARED[key].json_schema_extra["limits"]
    editor.show_value(low)
    assert (edits, editor.slider.value()) == ([], 0)
    qtbot.mouseClick(editor.slider, LEFT, pos=editor.slider.rect().center())
    assert editor.slider.value() / editors.SLIDER_STEPS == pytest.approx(0.5, abs=0.03)
    assert low < edits[-1] < high
    qtbot.keyClick(editor.slider, Qt.Key.Key_End)
    assert edits[-1] == high
