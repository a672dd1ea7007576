"""The bar above the timeline: the time, play and step, the marks, and the timeline's zoom."""

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSizePolicy

from hinter.ui.actions import icon_button, row_of
from hinter.ui.controllers.playback import Playback
from hinter.ui.theme import give_role
from hinter.ui.timeline.scale import timecode
from hinter.ui.timeline.timeline import Timeline


class Transport(QFrame):
    def __init__(self, playback: Playback, timeline: Timeline) -> None:
        super().__init__()
        self._playback = playback
        self._rate_hz = 30.0
        self.pause = playback.pause
        self.time = QLabel()
        self.length = QLabel()
        give_role(self.length, "muted")
        font = self.font()
        font.setFeature(QFont.Tag("tnum"), 1)  # Digits of one width do not jitter.
        for label, longest in ((self.time, "00:00:00:000"), (self.length, "/ 00:00:00:00   −8× ")):
            label.setFont(font)
            # With a fixed size, a new text lays nothing out again.
            label.setFixedSize(label.fontMetrics().horizontalAdvance(longest), 24)
        playing = map(icon_button, (playback.earlier, playback.pause, playback.later))
        marks = playback.mark_in, playback.mark_out
        zooms = timeline.farther, timeline.closer, timeline.whole
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 3, 6, 3)
        grid.addWidget(row_of(self.time, self.length, None, spacing=0), 0, 0)
        grid.addWidget(row_of(*playing, spacing=2), 0, 1)
        grid.addWidget(row_of(None, *map(icon_button, (*marks, *zooms)), spacing=2), 0, 2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for column in (0, 2):
            grid.setColumnStretch(column, 1)

    def refresh(self) -> None:
        if source := self._playback.file:
            self._rate_hz = source.rate_hz
            speed = self._playback.speed
            shuttle = "" if speed == 1 else f"   {speed:g}×".replace("-", "−")
            self.length.setText(f"/ {timecode(source.duration_s or 0, source.rate_hz)}{shuttle}")

    def show_time(self, time_s: float) -> None:
        self.time.setText(timecode(time_s, self._rate_hz))
