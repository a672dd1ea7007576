"""Recording and the virtual camera: the outputs that take every frame, minimised or not."""

import math
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer

from hinter.core.errors import HinterError
from hinter.core.images import size_within
from hinter.output.audio.microphone import Microphone
from hinter.output.audio.sound import FileSound, SoundTrack
from hinter.output.video.recorder import Recorder
from hinter.output.video.take import Stamp, Take
from hinter.output.video.virtual_camera import VirtualCamera
from hinter.runtime.live.meter import DropCounter
from hinter.runtime.live.status import SourceStatus, Update
from hinter.ui.actions import switch
from hinter.ui.bridge import SessionBridge
from hinter.ui.clock import clock
from hinter.ui.controllers.saving import Saving, for_output
from hinter.ui.icons import give_icon
from hinter.ui.theme import give_role
from hinter.ui.view.banner import Banner
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.view import View

REPEAT_S = 0.25  # players want frames even while the source is paused
ROOM, ROOM_FOR_A_PHOTO = (4096, 4096), (1920, 1920)


class Recording(QObject):
    def __init__(self, view: View, bridge: SessionBridge, saving: Saving, overlay: Overlay) -> None:
        super().__init__(view)
        self._editor = bridge.editor
        self._view = view
        self._bridge = bridge
        self._saving = saving
        self._overlay = overlay
        self.recorder: Recorder | None = None
        self.camera: VirtualCamera | None = None
        self._take = Take(30)
        self._sound_of = ""
        self._remark = ""
        self._source: int | None = None  # whose sound is recorded
        self._drops = DropCounter()
        self._begin_s = 0.0
        self.countdown = Banner(view, 0.5, 0.5)
        give_role(self.countdown.label, "countdown")
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)
        self.record = switch(self, "&Record", self._switch, "Ctrl+R", "record")
        self.pause = switch(self, "Pause the &take", self._pause, "Ctrl+Shift+R", "pause")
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
        return f"{doing} {sound}, {self._drops.dropped + self.recorder.dropped} dropped"

    def add_frame(self) -> None:
        newest = self._view.newest
        recorder = self.recorder
        camera = self.camera
        if not ((recorder or camera) and newest and (source := self._bridge.status.source)):
            return
        frame = newest.state.frame
        output = newest.state.settings.output
        stamp = self._take.stamp(frame, time.monotonic(), not source.paused) if recorder else None
        whole_window = output.content == "window"
        sound_s = self._sound_s(stamp, source)
        if stamp:
            self._drops.saw(newest.number)

        def receive(pixels: np.ndarray) -> None:
            if recorder and stamp and not whole_window:
                recorder.add(pixels, stamp.time_s, sound_s)
            if camera:
                camera.send(pixels)

        with self._editor.reporting():
            if camera or (stamp and not whole_window):
                self._view.capture(for_output(newest), _size(newest, source), receive)
            if recorder and stamp and whole_window:
                recorder.add(self._view.window_pixels(), stamp.time_s, sound_s)

    def _sound_s(self, stamp: Stamp | None, source: SourceStatus) -> float | None:
        """The sound's own time at a frame, or None for silence."""
        if stamp and self._sound_of == "microphone":
            return stamp.captured_s
        return stamp.source_s if stamp and source.serial == self._source else None

    def _pause(self, paused: bool) -> None:
        self._take.pause(paused)
        self._drops.skip()

    def close(self) -> None:
        for running in (self.record, self.virtual_camera):
            if running.isChecked():
                running.trigger()

    def _switch(self, on: bool) -> None:
        if on:
            self._begin_s = time.monotonic() + self._editor.settings.output.countdown_s
            self._timer.start()
            self._tick()
            return
        self._timer.stop()
        self.countdown.hide()
        self._view.finish_captures()
        recorder = self.recorder
        self.recorder = None
        length_s = self._take.length_s(time.monotonic())
        missed = self._drops.dropped
        self.record.setText("&Record")
        give_icon(self.record, "record")
        self.pause.setVisible(False)

        def finish() -> tuple[Path, str]:
            assert recorder
            recorder.stop(length_s)
            dropped = missed + recorder.dropped
            told = f"The machine fell behind and dropped {dropped} frames. " if dropped else ""
            return recorder.path, told + self._remark

        if recorder:
            self._saving.in_background(finish)

    def _tick(self) -> None:
        now_s = time.monotonic()
        source = self._bridge.status.source
        if now_s < self._begin_s:
            self.countdown.say(str(math.ceil(self._begin_s - now_s)))
        elif not self.recorder:
            self.countdown.hide()
            try:
                self._start()
            except HinterError as error:
                self._editor.report(error)
                self.record.trigger()
        elif self.recorder.error:
            self.record.trigger()
        else:
            self.record.setText(f"Stop {clock(self._take.length_s(now_s))}")
            standing = source and (source.paused or source.stalled or source.failed)
            if standing and self._take.idle_s(now_s) > REPEAT_S:
                self.add_frame()

    def _start(self) -> None:
        source = self._bridge.status.source
        if not (source and self._view.state):
            raise HinterError("Cannot record: there is no picture yet")
        self._source, sound = source.serial, self._sound(source)
        try:
            self.recorder = Recorder(self._saving.path("recording", ".mp4"), source.rate_hz, sound)
        except HinterError:
            if sound:
                sound.close()
            raise
        self._take = Take(source.rate_hz)
        self._drops = DropCounter()
        give_icon(self.record, "stop")
        self.pause.setChecked(False)
        self.pause.setVisible(True)
        if source.paused:
            self.add_frame()

    def _sound(self, source: SourceStatus) -> SoundTrack | None:
        wanted = self._editor.settings.output.sound
        self._sound_of = ""
        self._remark = ""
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
        newest = self._view.newest
        source = self._bridge.status.source
        if self.camera:
            self.camera.close()
            self.camera = None
        with self._editor.reporting():
            if on and newest and source:
                self.camera = VirtualCamera(_size(newest, source), source.rate_hz)
        self.virtual_camera.setChecked(bool(self.camera))

    def refresh(self) -> None:
        if self.camera and (error := self.camera.error):
            self._switch_camera(False)
            self._editor.report(error)


def _size(update: Update, source: SourceStatus) -> tuple[int, int]:
    size = update.packet.view.size
    return min(size, size_within(size, ROOM_FOR_A_PHOTO if source.still else ROOM))
