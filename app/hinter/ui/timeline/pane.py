"""The transport and the timeline together. They show for a source that has a length."""

import time

from PySide6.QtWidgets import QVBoxLayout, QWidget

from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.playback import Playback
from hinter.ui.timeline.timeline import Timeline
from hinter.ui.timeline.transport import Transport

PLAYHEAD_EVERY_S = 0.09
MOVES_A_CLOCK = 2


class TimelinePane(QWidget):
    def __init__(self, bridge: SessionBridge, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self._moved_s = 0.0
        self._moves = 0
        self._is_playing = False
        self.is_wanted = True  # It is not while presenting.
        self.timeline = Timeline(bridge, playback)
        self.transport = Transport(playback, self.timeline)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.transport)
        column.addWidget(self.timeline, 1)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetMinAndMaxSize)
        self.hide()
        playback.changed.connect(self.refresh)

    def refresh(self) -> None:
        self._playback.refresh()
        source = self._playback.file
        self.setVisible(bool(source) and self.is_wanted)
        self.timeline.refresh()
        self.transport.refresh()
        self._is_playing = bool(source and not source.paused)
        if source and source.paused:
            self._show_time(with_clock=True)

    def follow(self) -> None:
        """Call it with each frame. While they play, it paints for only a few of them."""
        if self.isHidden():
            return
        if not self._is_playing:
            self._show_time(with_clock=True)
        elif (now_s := time.monotonic()) > self._moved_s + PLAYHEAD_EVERY_S:
            self._moved_s = now_s
            self._moves += 1
            self._show_time(with_clock=not self._moves % MOVES_A_CLOCK)

    def _show_time(self, with_clock: bool) -> None:
        time_s = self._playback.time_s
        self.timeline.show_time(time_s)
        if with_clock:
            self.transport.show_time(time_s)
