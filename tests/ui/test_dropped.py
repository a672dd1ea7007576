import re
import time

import numpy as np

from hinter.sources.video import VideoFile
from hinter.ui.workspaces import Workspace
from tests.footage import write_video

FRAMES = 45


def test_every_frame_that_is_not_shown_or_not_recorded_is_counted(start, tmp_path):
    images = [np.full((48, 64, 3), 5 * index, np.uint8) for index in range(FRAMES)]
    video = write_video(tmp_path / "in.mp4", images)
    app = start(source_name=str(video), scene_name="empty", source_loop=False).ready()
    session, recording = app.bridge.session, app.window.recording

    def dropped():
        return app.window.status_line.meter.read(0, time.monotonic()).dropped

    def show(index):
        app.until(lambda: app.bridge.status.source.paused and shown[-1:] == [index])

    shown = []
    app.view.surface.frameSwapped.connect(lambda: shown.append(app.view.state.frame.index))
    app.view.redraw()
    show(FRAMES - 1)
    session.seek(0)
    show(0)
    before, shown[:] = dropped(), [0]
    recording.record.trigger()
    session.pause(False)
    time.sleep(0.5)  # the window is busy, and the video plays on
    show(FRAMES - 1)
    assert dropped() - before == FRAMES - len(set(shown)) > 0

    written = recording.recorder.written  # a paused picture is repeated, so the last one gets in
    app.until(lambda: recording.recorder.written > written + 1)
    recording.record.trigger()
    app.until(lambda: "Saved" in app.message())
    with VideoFile(next(tmp_path.glob("made/*.mp4"))) as take:
        recorded = {round(frame.image.mean() / 5) for frame in take.frames()}
    assert f"dropped {FRAMES - len(recorded)} frames" in app.message()


def test_the_status_line_says_how_many_were_dropped(start):
    app = start(source_name="demo", scene_name="empty").ready()
    app.window.workspaces.show(Workspace.MODELS)
    figures = app.window.status_line.figures

    def said():
        found = re.search(r"fps, (\d+) dropped", figures.text())
        return int(found[1]) if found else -1

    app.until(lambda: said() >= 0)
    before = said()
    time.sleep(0.5)
    app.until(lambda: said() >= before + 5)
