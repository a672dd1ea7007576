"""The presenter's job, in the real window."""

import threading
import time
from contextlib import nullcontext

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from hinter.editing.gizmo import outline
from hinter.output.audio.sound import RATE_HZ
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from tests.footage import figure, textured, with_person, write_video
from tests.media import frames_of
from tests.networks import LAND
from tests.output.audio.test_sound import clapper
from tests.staging import before_us

LEFT = Qt.MouseButton.LeftButton
SIZE = (640, 360)
SPEAKER = with_person(textured(SIZE, LAND), figure(SIZE, 200, 130, 40))


@pytest.fixture
def titled(start, tmp_path):
    clip = write_video(tmp_path / "in.mp4", [SPEAKER] * 30)
    app = start(source_name=str(clip), scene_name="empty").ready()
    app.add_title()
    app.until(lambda: app.view.state.assets.ready and app.window.timeline.isVisible())
    return app


def test_a_title_is_edited_where_it_stands_as_one_step(titled):
    packet = titled.view.widget_packet()
    x, y = outline(packet.item_of("text"), packet.projection).mean(axis=0)
    point = titled.view.picture_rect().topLeft().toPoint() + QPoint(round(x), round(y))
    titled.qtbot.mouseDClick(titled.view, LEFT, pos=point)
    titled.qtbot.keyClicks(titled.window.title_editor, "<b>1 2")
    assert titled.editor.scene.find("text").text == "<b>1 2"
    titled.editor.step(back=True)
    assert titled.editor.scene.find("text").text == "Your title"


def test_the_vertical_preset_exports_a_range_around_the_speaker(titled, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "post"), ""))
    titled.window.exporting.export.trigger()
    (dialog := titled.window.exporting.dialog).choose("Vertical")
    dialog.end.setValue(0.1)
    assert dialog.summary.text().startswith("1080×1920, following the speaker")
    dialog.accept()
    titled.until(lambda: "Saved" in titled.message())
    frames = frames_of(tmp_path / "post.mp4")
    assert [frame.size for frame in frames] == [(1080, 1920)] * 3
    assert frames[0].image[720, 540].argmax() == 0


def test_the_vertical_preset_warns_of_a_title_that_the_speaker_cuts_in_two(start, tmp_path):
    speaker = with_person(textured(SIZE, LAND), figure(SIZE, 320, 60, 45))
    clip = write_video(tmp_path / "in.mp4", [speaker] * 30)
    app = start(source_name=str(clip), scene_name="empty").ready()
    app.add_title()
    app.bridge.session.pause(True)
    app.until(lambda: app.view.state.assets.ready and app.view.state.analysis.people.parts)
    app.window.exporting.export.trigger()
    dialog = app.window.exporting.dialog
    assert "hidden" not in dialog.summary.text()
    dialog.choose("Vertical")
    assert "Much of “Your title” is hidden" in dialog.summary.text()


def test_a_videos_sound_plays_in_step_and_stops_with_a_pause(start, tmp_path, monkeypatch):
    shown, heard = [], []

    class Stream(nullcontext):
        latency = 0.0

        def __init__(self, *_, **__):
            super().__init__(self)

        def write(self, samples):
            # The sound rightly runs on while a picture is late, so time goes on from each.
            reached_s = max(time_s + time.monotonic() - at_s for time_s, at_s in shown)
            heard.append((reached_s, samples.max() > 0.1))
            time.sleep(len(samples) / RATE_HZ)

    def following(file, time_s):
        shown.append((time_s, time.monotonic()))
        assert app.view.state.frame.size == (128, 72), "that picture is of the last source"
        follow(file, time_s)

    monkeypatch.setattr("sounddevice.OutputStream", Stream)
    app = start(scene_name="empty").ready()
    follow = app.window.speaker.follow
    monkeypatch.setattr(app.window.speaker, "follow", following)
    of_the_last_source = app.view.newest
    app.editor.change({"source.name": str(clapper(tmp_path / "in.mp4"))})
    app.until(lambda: app.bridge.status.source.sound)
    app.window._present(of_the_last_source)
    app.until(lambda: any(is_loud for _, is_loud in heard))
    assert not any(is_loud for reached_s, is_loud in heard if reached_s < 0.3)
    app.bridge.session.pause(True)
    app.until(lambda: "speaker" not in [thread.name for thread in threading.enumerate()])


@pytest.mark.parametrize(("answer", "kept"), [("Cancel", True), ("&Replace it", False)])
def test_save_asks_before_it_replaces_what_another_program_wrote(
    start, tmp_path, monkeypatch, answer, kept
):
    save_scene(Scene(), path := tmp_path / "a.toml")
    app = start(scene_name=str(path)).ready()
    path.write_text("format = 3 # theirs")

    def press(box):
        next(button for button in box.buttons() if answer in button.text()).click()

    monkeypatch.setattr(QMessageBox, "exec", press)
    app.window.document.save.trigger()
    assert ("theirs" in path.read_text()) == kept


def test_an_alarm_goes_with_its_cause(start, photo, tmp_path):
    missing = before_us("picture", id="logo", file=tmp_path / "gone.png")
    app = start(scene_name="empty").ready()
    app.editor.edit(Scene(objects=[missing]))
    app.until(lambda: "gone.png" in app.message())
    app.editor.edit_object("logo", None)
    app.editor.change({"source.name": str(tmp_path / "gone.mp4")})
    app.until(lambda: "gone.mp4" in app.message())
    app.drop(str(photo))
    app.window.overlay.refresh()
    assert not app.message()


def test_a_first_title_clears_the_chosen_scene_and_stands_out_from_a_white_wall(start, tmp_path):
    Image.fromarray(with_person(SPEAKER * 0 + 240, figure(SIZE, 320, 60, 45))).save(
        tmp_path / "a.png"
    )
    app = start(source_name=str(tmp_path / "a.png")).ready()
    app.until(lambda: app.editor.scene.objects)
    app.add_title()
    (title,) = app.editor.scene.objects
    assert max(title.colour) < 150
