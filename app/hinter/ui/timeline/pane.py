"""The transport and the timeline together. They show for a source that has a length."""

import time

from PySide6.QtWidgets import QVBoxLayout, QWidget

from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.playback import Playback
from hinter.ui.timeline.timeline import Timeline
from hinter.ui.timeline.transport import Transport

PLAYHEAD_EVERY_S = 0.06  # at most, while it plays


class TimelinePane(QWidget):
    def __init__(self, bridge: SessionBridge, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self._moved_s = 0.0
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
        self.setVisible(bool(self._playback.file) and self.is_wanted)
        self.timeline.refresh()
        self.transport.refresh()
        self._show_time()

    def follow(self) -> None:
        """Call it with each frame."""
        if time.monotonic() > self._moved_s + PLAYHEAD_EVERY_S:
            self._show_time()

    def _show_time(self) -> None:
        if self.isVisible():
            self._moved_s = time.monotonic()
            self.timeline.show_time(self._playback.time_s)
            self.transport.show_time(self._playback.time_s)
