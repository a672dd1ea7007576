"""The status line."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar

from hinter.compose.state import FrameState
from hinter.runtime.live.meter import Meter, Reading
from hinter.runtime.live.session import Session
from hinter.runtime.live.status import PipelineStatus, SourceStatus, Status
from hinter.ui.actions import action, button
from hinter.ui.workspaces import Workspace


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.meter = Meter()
        self.workspace = Workspace.CREATE
        self.figures = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.doing = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.source = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.figures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.solving = QProgressBar(textVisible=False)
        self.solving.setFixedWidth(120)
        self.cancel = button(action(self, "Cancel", session.passes.stop))
        tip = "Until the file is analysed, places and outlines are provisional"
        self.solve = button(action(self, "Resume analysis", session.passes.resume, tip=tip))
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.fontMetrics().height() + 9)  # A button must not move the picture.
        self.addWidget(self.figures, 1)
        for part in (self.doing, self.solving, self.cancel, self.solve):
            self.addPermanentWidget(part)
            part.hide()
        self.addPermanentWidget(self.source)

    def refresh(self, state: FrameState, status: Status, remarks: Sequence[str]) -> None:
        """Each workspace has its own figures, which come before the `remarks`."""
        if not (source := status.source):
            return
        parts = []
        if self.workspace is Workspace.MODELS:
            parts = self._of_speed(source, status.pipeline)
        elif self.workspace is Workspace.FARM and state.survey:
            parts = [state.survey.count]
        if state.analysis.track.lost and state.scene.anchors & {"world", "ground"}:
            parts.append("Tracking lost")
        running = next((one for one in status.passes if one.running), None)
        if running:
            self.doing.setText(f"{running.doing}…")
            self.solving.setMaximum(running.total or 1)  # With 0, Qt would animate it.
            self.solving.setValue(min(running.done, running.total))
        for part in (self.doing, self.solving, self.cancel):
            part.setVisible(bool(running))
        self.solve.setVisible(any(one.stopped for one in status.passes))
        self.figures.setText("  ·  ".join(filter(None, [*parts, *remarks])))
        self.source.setText("{}×{} {}".format(*state.frame.size, source.detail).strip())

    def _of_speed(self, source: SourceStatus, pipeline: PipelineStatus) -> list[str]:
        reading = self.meter.read(pipeline.results, time.monotonic())
        if source.paused:
            return ["Paused"]
        rate = f"Display {reading.display_hz:.0f} fps"
        if source.still:
            return [rate]
        return [f"{rate}, {reading.dropped} dropped", *_of_masks(reading, pipeline.synced)]


def _of_masks(reading: Reading, synced: bool) -> list[str]:
    parts = [f"Masks {reading.mask_hz:.{int(reading.mask_hz < 10)}f} a second"]
    if reading.mask_age_s is not None:
        parts.append(f"Mask age {reading.mask_age_s * 1000:.0f} ms")
    if reading.delay_s is not None:
        parts.append(f"Delay {reading.delay_s * 1000:.0f} ms, {'synced' if synced else 'live'}")
    return parts
