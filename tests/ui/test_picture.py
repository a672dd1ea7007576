import cv2
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hinter.sources.video import VideoFile
from tests.footage import textured, town, write_video
from tests.networks import LAND

IMAGE, IS_SKY = town((960, 540))
SKY, GROUND = (cv2.erode(m.view(np.uint8), np.ones((7, 7))) > 0 for m in (IS_SKY, ~IS_SKY))
LEFT = Qt.MouseButton.LeftButton


def objects(app):
    return np.abs(app.picture() - IMAGE.astype(int)).max(axis=2) > 30


def test_blades_show_on_the_sky_and_towers_hide_behind_houses(start):
    app = start().ready()
    assert objects(app)[SKY].sum() > 500
    assert not objects(app)[GROUND].any()
    app.window.find_setting()
    app.window.panel.editors["occlusion.enabled"].box.click()
    app.settled()
    assert objects(app)[GROUND].sum() > 200


def test_rotors_keep_turning_on_a_photo(start):
    app = start().ready()
    before = objects(app)
    app.until(lambda: (objects(app) != before).sum() > 200)
    assert app.bridge.status.pipeline.results == 1


@pytest.mark.parametrize("mirror", [False, True])
def test_dragging_moves_the_world_with_the_pointer(start, tmp_path, mirror):
    moon = 'id = "m"\nkind = "planet"\nposition_m = [0, 90, 4]\nradius_m = 2\nsurface = "moon"'
    (tmp_path / "moon.toml").write_text(f"format = 1\n[[objects]]\n{moon}")
    app = start(
        scene_name=str(tmp_path / "moon.toml"), source_mirror=mirror, view_mode="objects"
    ).ready()

    def centre():
        return np.argwhere(app.screen().min(axis=2) > 90).mean(axis=0)[::-1]

    before, middle = centre(), app.view.rect().center()
    app.drag(middle, middle + QPoint(30, -20))
    assert centre() - before == pytest.approx((30, -20), abs=2)


def test_the_compare_divider_is_dragged_and_does_not_turn_the_camera(start):
    app = start().ready()
    app.window.menus.compare.trigger()
    app.settled()
    middle = app.view.rect().center()
    app.drag(middle, middle + QPoint(150, 0))
    x, y = ((middle + QPoint(150, 150)) * app.view.devicePixelRatioF()).toTuple()
    assert app.screen()[y, x - 4 : x + 5].max(axis=0).min() == 255
    assert app.editor.settings.camera.heading_deg is None


def test_no_sky_is_said_and_the_ghost_view_offered(start, tmp_path):
    Image.fromarray(room := textured((960, 540), LAND)).save(tmp_path / "room.png")
    app = start(source_name=str(tmp_path / "room.png"), scene_name="wind-farm").ready()
    notice = app.window.overlay.notice
    app.until(lambda: notice.isVisible() and notice.label.text() == "No sky in view")
    assert np.abs(app.picture() - room.astype(int)).max() < 30
    app.qtbot.mouseClick(notice.button, LEFT)
    app.settled()
    assert np.abs(app.picture() - room.astype(int)).max() > 40


def test_the_picture_survives_resizing_a_hidden_panel_and_a_new_parent(start):
    app = start(scene_name="wind-farm").ready()

    def whole():
        return np.abs(app.picture() - IMAGE.astype(int)).mean() < 3

    for size in ((900, 900), (1500, 500)):
        app.view.image(app.view.newest.packet)
        app.window.resize(*size)
        app.until(whole)
    app.window.menus.panel.trigger()
    app.until(whole)
    other = QWidget()
    app.qtbot.addWidget(other)
    QVBoxLayout(other).addWidget(app.view)
    other.resize(800, 600)
    other.show()
    app.qtbot.waitExposed(other)
    app.until(whole)
    app.window.centralWidget().layout().addWidget(app.view)


def test_snapshot_recording_and_export_agree(start, hinter, key_model, tmp_path):
    video = write_video(tmp_path / "in.mp4", [IMAGE] * 3)
    app = start(source_name=str(video), source_loop=False).ready()
    app.until(lambda: app.bridge.status.source.paused)
    app.bridge.session.seek(0)
    app.until(lambda: app.view.state.frame.time_s == 0 and app.masks())
    app.window.recording.record.trigger()
    app.window.saving.snapshot.trigger()
    app.window.recording.record.trigger()
    app.until(lambda: "recording" in app.message())
    preview = app.picture()
    app.close()
    hinter("render", video, "-o", tmp_path / "export.png", "--model", key_model)
    snapshot, export = (
        cv2.imread(p, cv2.IMREAD_COLOR_RGB)
        for p in (next(tmp_path.glob("made/*.png")), tmp_path / "export.png")
    )
    assert np.array_equal(snapshot, export)
    assert np.abs(preview - export.astype(int)).mean() < 2.5
    with VideoFile(next(tmp_path.glob("made/*.mp4"))) as recorded:
        assert np.abs(next(recorded.frames()).image - export.astype(int)).mean() < 3


def test_recording_goes_on_while_the_window_is_out_of_sight(start, tmp_path):
    app = start().ready()
    app.window.recording.record.trigger()
    app.window.hide()
    app.until(lambda: app.window.recording.recorder.written > 15)
    app.close()
    with VideoFile(next(tmp_path.glob("made/*.mp4"))) as recorded:
        first, *_, last = recorded.frames()
    assert first.size == (960, 540)
    assert np.abs(first.image - last.image.astype(int)).max() > 40
