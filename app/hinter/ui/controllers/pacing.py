"""Suits the work to the machine and the window: lower quality when behind, and rest when unseen."""

import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from hinter.runtime.live.adaptive_quality import LEVELS, AdaptiveQuality
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.recording import Recording
from hinter.ui.view.view import View


class Pacing(QObject):
    def __init__(
        self, window: QWidget, view: View, bridge: SessionBridge, recording: Recording
    ) -> None:
        super().__init__(window)
        self._window = window
        self._view = view
        self._bridge = bridge
        self._recording = recording
        self._adaptive = AdaptiveQuality()
        self.quality = LEVELS[0]
        self._resting: int | None = None  # the source that this has paused
        queued = Qt.ConnectionType.QueuedConnection
        view.surface.frameSwapped.connect(self._count, queued)
        bridge.settings_changed.connect(self._adapt, queued)
        bridge.settings_changed.connect(self._rest, queued)  # another source may have opened
        for output in (recording.record, recording.virtual_camera):
            output.toggled.connect(self._rest, queued)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowStateChange:
            self._rest()
        return False

    def _adapt(self) -> None:
        editor = self._bridge.editor
        source = self._bridge.status.source
        is_photo = bool(source and source.still)
        self.quality = self._adaptive.quality_for(editor.settings, editor.scene, is_photo)
        self._bridge.session.space_masks(self.quality.mask_every)
        is_studied = bool(source and source.paused) or self._view.zoom > 1
        if (quality := LEVELS[0] if is_studied else self.quality) != self._view.quality:
            self._view.quality = quality
            self._view.redraw()

    def _rest(self) -> None:
        """Pauses the source while nobody sees it, unless the user already has."""
        unseen = self._window.isMinimized() and not self._recording.active
        source = self._bridge.status.source
        if unseen and source and not source.paused:
            self._resting = source.serial
            self._bridge.session.pause(True)
        elif not unseen and self._resting is not None:
            if source and source.serial == self._resting:
                self._bridge.session.pause(False)
            self._resting = None

    def _count(self) -> None:
        if state := self._view.state:
            self._adaptive.drawn(state.frame, time.perf_counter())
        self._adapt()
