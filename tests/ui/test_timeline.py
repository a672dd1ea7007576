import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from hinter.runtime.live.filmstrip import PEAKS_A_SECOND
from hinter.ui.timeline.painting import FILM_PX, RULER_PX
from hinter.ui.timeline.scale import TimeScale, timecode
from tests.footage import write_video
from tests.media import frames_of
from tests.output.audio.test_sound import clapper, flash_and_beep_s

LEFT = Qt.MouseButton.LeftButton
FRAMES, LEVELS_A_FRAME = 40, 6


def number_of(image):
    return round(np.median(image) / LEVELS_A_FRAME)


@pytest.fixture
def counting(start, tmp_path):
    """A clip whose frames are ever brighter, paused at its first."""
    images = [np.full((48, 64, 3), LEVELS_A_FRAME * n, np.uint8) for n in range(FRAMES)]
    app = start(source_name=str(write_video(tmp_path / "in.mp4", images)), scene_name="empty")
    app.ready().until(lambda: app.window.timeline.content)
    app.press("K")
    app.press("Home")
    shows(app, 0)
    return app


def shows(app, number):
    app.until(lambda: number_of(app.view.state.frame.image) == number)


def test_keys_step_and_shuttle_and_the_export_takes_just_the_marked_frames(
    counting, tmp_path, monkeypatch, hinter, key_model
):
    app = counting
    epoch = app.view.state.frame.epoch
    for keys in (".", ".", "Right", "Right"):
        app.press(keys)
    shows(app, 4)
    assert app.view.state.frame.epoch == epoch, "a step forward is no seek"
    app.press("Left")
    app.press(",")
    shows(app, 2)
    app.until(lambda: app.window.transport.time.text() == "00:00:00:02")
    app.press("I")
    app.press("Shift+Right")
    shows(app, 32)
    app.press("J")
    shows(app, 0)
    app.until(lambda: app.window.playback.speed == 1)
    app.press("L")
    app.until(lambda: not app.bridge.status.source.paused)
    app.press("L")
    assert app.window.playback.speed == 2
    app.press("K")

    timeline = app.window.timeline
    app.qtbot.mouseClick(timeline.viewport(), LEFT, pos=timeline.point_of(None, 5.5 / 30).toPoint())
    shows(app, 5)
    app.press("O")
    names = iter(("out.mp4", "scene.toml"))
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / next(names)), "")
    )
    app.window.exporting.export.trigger()
    app.window.exporting.dialog.accept()
    app.until(lambda: "Saved" in app.message())
    app.window.document.save.trigger()
    options = "--scene", tmp_path / "scene.toml", "--model", key_model
    hinter("render", tmp_path / "in.mp4", "-o", tmp_path / "command.mp4", *options)
    for name in ("out.mp4", "command.mp4"):
        assert [number_of(frame.image) for frame in frames_of(tmp_path / name)] == [2, 3, 4, 5]


def test_it_shows_thumbnails_in_order_and_every_object_and_drags_set_times(counting):
    app = counting
    timeline = app.window.timeline

    def thumbnail(time_s):
        x = round(timeline.scale.x_of(time_s))
        return timeline.viewport().grab().toImage().pixelColor(x, RULER_PX + FILM_PX // 2).red()

    app.until(lambda: [round(thumbnail(s) / 60) for s in (0.333, 0.667, 1.0)] == [1, 2, 3])
    for count in range(1, 8):
        app.add_title()
        app.until(lambda count=count: len(timeline.content.tracks) == count)
    assert timeline.verticalScrollBar().maximum() > 0
    app.drag(*(timeline.point_of(0, s).toPoint() for s in (0, 0.2, 0.4)), on=timeline.viewport())
    app.qtbot.mouseDClick(timeline.viewport(), LEFT, pos=timeline.point_of(0, 0.71).toPoint())
    title = app.editor.scene.objects[0]
    assert (title.start_s, [key.time_s for key in title.keys]) == (0.4, [0.7])
    shows(app, 21)

    app.until(lambda: app.window.transport.time.text() == "00:00:00:21")
    before = timeline.point_of(None, 0.7).x()
    timeline.closer.trigger()
    assert timeline.scale.zoom > 1
    assert timeline.point_of(None, 0.7).x() == pytest.approx(before, abs=0.5)
    timeline.menu_wanted.emit(timeline.content.tracks[0], QPoint())
    menu = app.window.context_menus.menu
    next(one for one in menu.actions() if one.text() == "Remove this &keyframe").trigger()
    menu.close()
    assert not app.editor.scene.objects[0].keys


def test_the_sound_is_drawn_where_it_is_heard(start, tmp_path):
    app = start(source_name=str(clapper(tmp_path / "in.mp4")), scene_name="empty").ready()
    app.bridge.session.pause(True)
    app.until(lambda: (film := app.window.timeline.film) and film.peaks.any())
    loud_s = (app.window.timeline.film.peaks > 0.1).argmax() / PEAKS_A_SECOND
    assert loud_s == pytest.approx(flash_and_beep_s(tmp_path / "in.mp4")[1], abs=0.03)


@given(
    duration_s=st.floats(0.04, 200_000),
    rate_hz=st.sampled_from([1, 12, 23.976, 25, 29.97, 60, 240]),
    zoom=st.floats(1, 1e7),
    share=st.floats(0, 1),
)
def test_at_any_zoom_the_ruler_and_the_thumbnails_are_few_and_keep_apart(
    duration_s, rate_hz, zoom, share
):
    scale = TimeScale(duration_s, rate_hz, 100, 700).zoomed(zoom, share * duration_s)
    assert 0 <= scale.start_s <= duration_s - scale.span_s + 1e-6
    assert scale.x_of(share * duration_s) == pytest.approx(100 + 700 * share, abs=0.01)
    ticks = scale.ticks()
    assert 0 < len(ticks) < 1000
    assert (np.diff([scale.x_of(time_s) for time_s, label in ticks if label]) > 50).all()
    assert 0 < len(scale.cells_s(40)) < 20


@pytest.mark.parametrize(
    ("time_s", "rate_hz", "text"),
    [(0.067, 30, "00:00:00:02"), (0.033, 30, "00:00:00:01"), (3661.96, 25, "01:01:01:24")],
)
def test_a_timecode_names_the_frame_though_times_are_rounded(time_s, rate_hz, text):
    assert timecode(time_s, rate_hz) == text
