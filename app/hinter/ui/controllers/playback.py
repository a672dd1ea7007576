"""Plays, steps and shuttles a file, and sets its in and out marks."""

import math
import time

from PySide6.QtCore import QObject, QTimer, Signal

from hinter.runtime.live.status import SourceStatus
from hinter.scene.marked_range import marked_range_s
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.icons import give_icon
from hinter.ui.view.view import View

FASTEST = 8.0
REWIND_MS = 60
INTO_A_FRAME = 0.25  # of its length: a time that names that frame, however times are rounded
BEFORE_A_FRAME = 0.6  # of its length: a time that names the one before it
BEFORE_THE_NEXT_S = 0.002  # Some files keep their times in milliseconds.


class Playback(QObject):
    changed = Signal()

    def __init__(self, view: View, bridge: SessionBridge) -> None:
        super().__init__(view)
        self._view = view
        self._bridge = bridge
        self._session = bridge.session
        self._editor = bridge.editor
        self.speed = 1.0  # of the shuttle. It is negative while it runs backward
        self._serial = 0
        self._shows_paused = False
        self._sought: tuple[float, int] | None = None  # a time, and the epoch that it ends
        self._rewound_from = (0.0, 0.0)  # the source's time, and the clock's
        self._rewinding = QTimer(self, interval=REWIND_MS)
        self._rewinding.timeout.connect(self._rewind)
        self.pause = action(self, "&Play or pause", self._switch, "Space", "pause")
        self.earlier = action(self, "One frame &back", lambda: self.step(-1), ",", "earlier")
        self.later = action(self, "One frame &on", lambda: self.step(1), ".", "later")
        self.backward = action(self, "Play back&ward, or faster", lambda: self._shuttle(-1), "J")
        self.stop = action(self, "&Stop", self.halt, "K")
        self.forward = action(self, "Play &forward, or faster", lambda: self._shuttle(1), "L")
        self.to_start = action(self, "Go to the s&tart", lambda: self.seek(0), "Home")
        self.to_end = action(self, "Go to the &end", lambda: self.seek(math.inf), "End")
        self.mark_in = action(self, "Mark &in", lambda: self.set_in(self.time_s), "I", "mark_in")
        self.mark_out = action(
            self, "Mark o&ut", lambda: self.set_out(self.time_s), "O", "mark_out"
        )
        self.clear_marks = action(self, "&Clear the marks", self._clear_marks, "Alt+X")

    @property
    def file(self) -> SourceStatus | None:
        """The source, if it has a length to move in."""
        source = self._bridge.status.source
        return source if source and source.duration_s else None

    @property
    def time_s(self) -> float:
        """That of the frame which shows, or of the one that has been sought."""
        if not (state := self._view.state):
            return 0.0
        if self._sought and self._sought[1] == state.frame.epoch:
            return self._sought[0]
        return state.frame.time_s

    def refresh(self) -> None:
        source = self._bridge.status.source
        if source and source.serial != self._serial:
            self._serial = source.serial
            self._set_speed(1.0)
            for one in (
                *(self.earlier, self.later, self.backward, self.to_start, self.to_end),
                *(self.mark_in, self.mark_out),
            ):
                one.setEnabled(bool(source.duration_s))
        self.clear_marks.setEnabled(marked_range_s(self._editor.settings) != (0, None))
        is_paused = bool(source and source.paused) and self.speed > 0
        if is_paused != self._shows_paused:
            self._shows_paused = is_paused
            give_icon(self.pause, "play" if is_paused else "pause")

    def close(self) -> None:
        self._rewinding.stop()

    def halt(self) -> None:
        self._set_speed(1.0)
        self._session.pause(True)
        self.changed.emit()

    def seek(self, time_s: float) -> None:
        """Goes to the frame that shows at that time."""
        if source := self.file:
            number = self._frame_at(source, time_s)
            self._go(number / source.rate_hz, (number + INTO_A_FRAME) / source.rate_hz)

    def step(self, frames: int) -> None:
        """A file that plays is only stopped."""
        if not (source := self.file):
            return
        frame_s = 1 / source.rate_hz
        if not source.paused or self.speed < 0:
            self.halt()
        elif frames == 1:
            self._sought = None
            self._session.step()
        elif frames == -1:
            now_s = self.time_s
            self._go(max(now_s - frame_s, 0), now_s - BEFORE_A_FRAME * frame_s)
        else:
            self.seek(self.time_s + frames * frame_s)

    def step_seconds(self, seconds: int) -> None:
        if source := self.file:
            self.step(round(seconds * source.rate_hz))

    def set_in(self, time_s: float, gesture: object = None) -> None:
        """An out mark that would come first is given up."""
        changes: dict[str, float | None] = {"output.in_s": math.floor(time_s * 1e3 + 1e-3) / 1e3}
        if (self._editor.settings.output.out_s or math.inf) <= time_s:
            changes["output.out_s"] = None
        self._editor.change(changes, gesture)

    def set_out(self, time_s: float, gesture: object = None) -> None:
        """The frame at that time is the last that is taken."""
        if not (source := self.file):
            return
        end_s = round(time_s + 1 / source.rate_hz - BEFORE_THE_NEXT_S, 3)
        changes: dict[str, float | None] = {"output.out_s": end_s}
        if (self._editor.settings.output.in_s or 0) >= end_s:
            changes["output.in_s"] = None
        self._editor.change(changes, gesture)

    def frame_time_s(self, time_s: float) -> float:
        """Returns when the frame begins that shows at that time."""
        source = self.file
        return self._frame_at(source, time_s) / source.rate_hz if source else time_s

    @staticmethod
    def _frame_at(source: SourceStatus, time_s: float) -> int:
        last = max(round((source.duration_s or 0) * source.rate_hz) - 1, 0)
        return int(min(max(time_s * source.rate_hz + 0.05, 0), last))

    def _go(self, shown_s: float, sought_s: float) -> None:
        if state := self._view.state:
            self._sought = shown_s, state.frame.epoch
        self._session.seek(sought_s)
        self.changed.emit()

    def _switch(self) -> None:
        source = self._bridge.status.source
        if source and source.paused and self.speed > 0:
            self._set_speed(1.0)
            self._session.pause(False)
            self.changed.emit()
        else:
            self.halt()

    def _shuttle(self, direction: int) -> None:
        """The same key again doubles the speed."""
        if not (source := self._bridge.status.source):
            return
        is_running = self.speed < 0 or not source.paused
        goes_faster = is_running and self.speed * direction > 0 and source.duration_s
        self._set_speed(direction * (min(2 * abs(self.speed), FASTEST) if goes_faster else 1.0))
        self._session.pause(direction < 0)
        self.changed.emit()

    def _set_speed(self, speed: float) -> None:
        self.speed = speed
        self._session.set_speed(abs(speed))
        if speed < 0:
            self._rewound_from = self.time_s, time.monotonic()
            self._rewinding.start()
        else:
            self._rewinding.stop()

    def _rewind(self) -> None:
        """A video decodes only forward, so each frame is sought once the last one has come."""
        state = self._view.state
        if not state or (self._sought and self._sought[1] == state.frame.epoch):
            return
        from_s, since_s = self._rewound_from
        time_s = from_s + self.speed * (time.monotonic() - since_s)
        self.seek(time_s)
        if time_s <= 0:
            self.halt()

    def _clear_marks(self) -> None:
        self._editor.change({"output.in_s": None, "output.out_s": None}, object())
