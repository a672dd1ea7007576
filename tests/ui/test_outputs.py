import multiprocessing

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWindowStateChangeEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from hinter.sources.video import VideoFile
from tests.output.audio.test_sound import clapper, flash_and_beep_s, probed
from tests.ui.test_picture import IMAGE


def recorded(app, tmp_path, frames=5):
    recording = app.window.recording
    recording.record.trigger()
    app.until(lambda: recording.recorder and recording.recorder.written >= frames)
    recording.record.trigger()
    app.until(lambda: "Saved" in app.message())
    return next(tmp_path.glob("made/*.mp4"))


def first_picture(path):
    with VideoFile(path) as video:
        return next(video.frames()).image


def test_a_recording_has_the_sources_sound_in_step(start, tmp_path):
    app = start(
        source_name=str(clapper(tmp_path / "in.mp4")),
        output_sound="auto",
        source_loop=False,
        scene_name="empty",
    ).ready()
    session, recording = app.bridge.session, app.window.recording
    session.pause(True)
    session.seek(0.4)
    app.until(lambda: app.view.state.frame.time_s == pytest.approx(0.4))
    recording.record.trigger()
    session.pause(False)
    app.until(lambda: app.view.state.frame.time_s > 1.5)
    assert "with the source's sound" in recording.status
    recording.record.trigger()
    app.until(lambda: "Saved" in app.message())
    flash_s, beep_s = flash_and_beep_s(path := next(tmp_path.glob("made/*.mp4")))
    with VideoFile(path) as video:  # on a busy machine, the flash's own frame may be skipped
        before_s = max(f.time_s for f in video.frames() if f.time_s < flash_s - 1e-3)
    assert before_s - 0.013 < beep_s < flash_s + 0.013


def test_a_countdown_framing_and_the_mirror_switch(start, tmp_path):
    app = start(
        scene_name="empty",
        source_mirror=True,
        output_mirror=False,
        output_framing="square",
        output_countdown_s=1,
    ).ready()
    recording = app.window.recording
    recording.record.trigger()
    assert (recording.countdown.label.text(), recording.recorder) == ("1", None)
    recording.record.trigger()
    assert np.abs(first_picture(recorded(app, tmp_path)) - IMAGE[:, 210:750].astype(int)).mean() < 3
    assert len(list(tmp_path.glob("made/*"))) == 1


def test_the_whole_window_can_be_recorded_with_its_notices(start, tmp_path):
    app = start(output_content="window").ready()
    (banner := app.window.overlay.offer).say("Look", alarm=True)
    image = first_picture(recorded(app, tmp_path, 2))
    middle = app.view.mapTo(app.window, app.view.rect().center())
    assert image.shape[1::-1] == app.window.size().toTuple()
    assert np.abs(image[middle.y() - 150, middle.x() + 300] - IMAGE[0, 0].astype(int)).max() < 12
    x, y = banner.mapTo(app.window, QPoint(6, banner.height() // 2)).toTuple()
    assert image[y, x, 0] > 2 * image[y, x, 1:].astype(int).max()


def test_the_virtual_camera_gets_the_clean_picture(start, monkeypatch):
    sent = []

    class Driver:
        def __init__(self, **_):
            self.send, self.close = sent.append, list
            self.device, self.native_fourcc = lambda: "loop", lambda: 0

    monkeypatch.setattr("pyvirtualcam.camera.BACKENDS", {"test": Driver})
    app = start(scene_name="empty").ready()
    app.window.recording.virtual_camera.trigger()
    app.until(lambda: sent)
    assert np.array_equal(sent[0].reshape(IMAGE.shape), IMAGE)


def exported(app, monkeypatch, kind, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    app.window.exporting.export.trigger()
    app.window.exporting.dialog.kind.setCurrentText(kind)
    app.window.exporting.dialog.accept()
    return app.window.exporting


def test_an_export_has_every_frame_the_sound_and_the_edits(start, tmp_path, monkeypatch):
    app = start(
        source_name=str(clapper(tmp_path / "in.mp4")), scene_name="empty", output_sound="auto"
    ).ready()
    app.bridge.session.pause(True)
    app.bridge.session.seek(0)  # a title that is added during the flash gets dark letters
    app.until(lambda: app.view.state.frame.time_s == 0)
    app.add_title()
    app.until(lambda: app.editor.scene.objects)
    exported(app, monkeypatch, "MP4 video", tmp_path / "out")
    app.until(lambda: "Saved" in app.message())
    found = probed(tmp_path / "out.mp4")
    assert (found["video"]["nb_frames"], found["audio"]["codec_name"]) == ("60", "aac")
    assert first_picture(tmp_path / "out.mp4").max() > 200


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_stopped_export_leaves_the_earlier_file_and_no_process(
    start, tmp_path, monkeypatch, is_killed
):
    app = start().ready()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.mov").write_text("earlier")
    exporting = exported(app, monkeypatch, "Objects alone, as ProRes 4444", tmp_path / "out/a.mov")
    app.until(lambda: exporting.process.done > 1)
    if is_killed:
        for child in multiprocessing.active_children():
            child.kill()
        app.until(lambda: not exporting.process)
    else:
        exporting.progress.canceled.emit()
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]
    assert not multiprocessing.active_children()


def test_quitting_during_an_export_asks(start, tmp_path, monkeypatch):
    app = start(scene_name="empty").ready()
    exporting = exported(app, monkeypatch, "MP4 video", tmp_path / "a.mp4")
    answers = [QMessageBox.StandardButton.No, QMessageBox.StandardButton.Yes]
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answers.pop(0))
    app.window.menus.quit.trigger()
    assert app.window.isVisible() and exporting.process
    app.window.menus.quit.trigger()
    assert not (app.window.isVisible() or exporting.process)


def test_a_minimised_window_rests_unless_it_records(start, tmp_path):
    app = start().ready()
    app.window.isMinimized = lambda: True  # the test's display has no window manager
    QApplication.sendEvent(app.window, QWindowStateChangeEvent(Qt.WindowState.WindowNoState))
    app.until(lambda: app.bridge.status.source.paused)
    app.window.recording.record.trigger()
    app.until(lambda: not app.bridge.status.source.paused)


def test_a_snapshot_of_a_large_photo_is_at_its_full_size(start, tmp_path):
    Image.fromarray(IMAGE).resize((4400, 600), Image.Resampling.NEAREST).save(tmp_path / "wide.png")
    app = start(source_name=str(tmp_path / "wide.png")).ready()
    app.window.saving.snapshot.trigger()
    app.until(lambda: "Saved" in app.message())
    with Image.open(next(tmp_path.glob("made/*.png"))) as snapshot:
        assert snapshot.size == (4400, 600)
