"""Recording and the virtual camera: the outputs that take every frame, minimised or not."""

import math
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer

from app.errors import HinterError
from app.frame import size_within
from app.output import framing
from app.output.microphone import Microphone
from app.output.recorder import Recorder
from app.output.sound import FileSound, Track
from app.output.take import Take
from app.output.virtual_camera import VirtualCamera
from app.render.shot import Shot
from app.sources.source import Source
from app.ui.actions import switch
from app.ui.banner import Banner
from app.ui.icons import give_icon
from app.ui.link import Link
from app.ui.overlay import Overlay
from app.ui.saving import Saving, for_output
from app.ui.transport import clock
from app.ui.view import View

REPEAT_S = 0.25  # players want frames even while the source is paused
ROOM, ROOM_FOR_A_PHOTO = (4096, 4096), (1920, 1920)


class Recording(QObject):
    def __init__(self, view: View, link: Link, saving: Saving, overlay: Overlay) -> None:
        super().__init__(view)
        self._view, self._link, self._saving, self._overlay = view, link, saving, overlay
        self.recorder: Recorder | None = None
        self.camera: VirtualCamera | None = None
        self._take, self._sound_of, self._remark = Take(30), "", ""
        self._source: Source | None = None
        self._begin_s = 0.0
        self.countdown = Banner(view, 0.5, 0.5)
        self.countdown.label.setStyleSheet("font-size: 72pt; padding: 0 24px")
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)
        self.record = switch(self, "&Record", self._switch, "Ctrl+R", "record")
        self.pause = switch(
            self, "Pause the &take", lambda on: self._take.pause(on), "Ctrl+Shift+R", "pause"
        )
        self.pause.setVisible(False)
        self.virtual_camera = switch(
            self, "&Virtual camera", self._switch_camera, tip="For calls and streams"
        )

    @property
    def active(self) -> bool:
        return self.record.isChecked() or bool(self.camera)

    @property
    def status(self) -> str:
        if not self.recorder:
            return f"Virtual camera: {self.camera.name}" if self.camera else ""
        doing = "Take paused" if self._take.paused else "Recording"
        sound = f"with the {self._sound_of}'s sound" if self._sound_of else "without sound"
        return f"{doing} {sound}, {self.recorder.dropped} dropped"

    def add_frame(self) -> None:
        shot, player, recorder = self._view.shot, self._link.session.player, self.recorder
        if not (shot and player and player.source and (recorder or self.camera)):
            return
        now_s, camera = time.monotonic(), self.camera
        stamp = self._take.stamp(shot.frame, now_s, not player.paused) if recorder else None
        sound_s = stamp.source_s if stamp and player.source is self._source else None
        sound_s = stamp.captured_s if stamp and self._sound_of == "microphone" else sound_s
        whole_window = shot.settings.output.content == "window"

        def receive(pixels: np.ndarray) -> None:
            if recorder and stamp and not whole_window:
                recorder.add(pixels, stamp.time_s, sound_s)
            if camera:
                camera.send(pixels)

        with self._link.reporting():
            if camera or (stamp and not whole_window):
                self._view.capture(for_output(shot), _size(shot, player.source), receive)
            if recorder and stamp and whole_window:
                recorder.add(self._view.window_pixels(), stamp.time_s, sound_s)

    def close(self) -> None:
        for running in (self.record, self.virtual_camera):
            if running.isChecked():
                running.trigger()

    def _switch(self, on: bool) -> None:
        if on:
            self._begin_s = time.monotonic() + self._link.settings.output.countdown_s
            self._timer.start()
            self._tick()
            return
        self._timer.stop()
        self.countdown.hide()
        self._view.finish_captures()
        recorder, self.recorder, length_s = (
            self.recorder,
            None,
            self._take.length_s(time.monotonic()),
        )
        self.record.setText("&Record")
        give_icon(self.record, "record")
        self.pause.setVisible(False)

        def finish() -> tuple[Path, str]:
            assert recorder
            recorder.stop(length_s)
            dropped = f"The encoder fell behind and dropped {recorder.dropped} frames. " * bool(
                recorder.dropped
            )
            return recorder.path, dropped + self._remark

        if recorder:
            self._saving.in_background(finish)

    def _tick(self) -> None:
        now_s, player = time.monotonic(), self._link.session.player
        if now_s < self._begin_s:
            self.countdown.say(str(math.ceil(self._begin_s - now_s)))
        elif not self.recorder:
            self.countdown.hide()
            try:
                self._start()
            except HinterError as error:
                self._link.on_failure("running", error)
                self.record.trigger()
        elif self.recorder.error:
            self.record.trigger()
        else:
            self.record.setText(f"Stop {clock(self._take.length_s(now_s))}")
            standing = player and (player.paused or player.stalled or player.error)
            if standing and self._take.idle_s(now_s) > REPEAT_S:
                self.add_frame()

    def _start(self) -> None:
        player = self._link.session.player
        if not (player and player.source and self._view.shot):
            raise HinterError("Cannot record: there is no picture yet")
        self._source, sound = player.source, self._sound(player.source)
        try:
            self.recorder = Recorder(
                self._saving.path("recording", ".mp4"), player.source.rate_hz, sound
            )
        except HinterError:
            if sound:
                sound.close()
            raise
        self._take = Take(player.source.rate_hz)
        give_icon(self.record, "stop")
        self.pause.setChecked(False)
        self.pause.setVisible(True)
        if player.paused:
            self.add_frame()

    def _sound(self, source: Source) -> Track | None:
        wanted, self._sound_of, self._remark = self._link.settings.output.sound, "", ""
        if source.sound and wanted in ("auto", "source"):
            self._sound_of = "source"
            return FileSound(source.sound)
        if wanted == "source":
            self._remark = "It is silent: only a video file's own sound can be recorded."
        elif wanted != "none":
            try:
                microphone, self._sound_of = Microphone(), "microphone"
                return microphone
            except HinterError as error:
                if wanted == "microphone":
                    raise
                self._remark = f"It is silent. {error}."
        if self._remark:
            self._overlay.news(self._remark.replace("It is", "The recording is"))
        return None

    def _switch_camera(self, on: bool) -> None:
        shot, player = self._view.shot, self._link.session.player
        if self.camera:
            self.camera.close()
            self.camera = None
        with self._link.reporting():
            if on and shot and player and player.source:
                box = framing.box_in(_size(shot, player.source), shot.settings.output.framing)
                self.camera = VirtualCamera(box[2:], player.source.rate_hz)
        self.virtual_camera.setChecked(bool(self.camera))

    def refresh(self) -> None:
        if self.camera and (error := self.camera.error):
            self._switch_camera(False)
            self._link.on_failure("running", error)


def _size(shot: Shot, source: Source) -> tuple[int, int]:
    return min(
        shot.frame.size, size_within(shot.frame.size, ROOM_FOR_A_PHOTO if source.still else ROOM)
    )
