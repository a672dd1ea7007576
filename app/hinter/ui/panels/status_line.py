"""The status line."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar

from hinter.compose.state import FrameState
from hinter.runtime.live.meter import Meter, Reading
from hinter.runtime.live.session import Session
from hinter.runtime.live.status import Status
from hinter.ui.actions import action, button


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.meter = Meter()
        self.figures, self.source = QLabel(), QLabel()
        self.source.setTextFormat(Qt.TextFormat.PlainText)
        self.figures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.figures, 1)
        self.figures.setTextFormat(Qt.TextFormat.PlainText)
        self.solving = QProgressBar(textVisible=False)
        self.solving.setMaximumSize(140, 14)
        self.cancel = button(action(self, "Cancel", session.passes.stop))
        tip = "Until the file is analysed, places and outlines are provisional"
        self.solve = button(action(self, "Resume analysis", session.passes.resume, tip=tip))
        for part in (self.solving, self.cancel, self.solve):
            self.addPermanentWidget(part)
            part.hide()
        self.addPermanentWidget(self.source)

    def refresh(self, state: FrameState, status: Status, remarks: Sequence[str]) -> None:
        if not (source := status.source):
            return
        reading = self.meter.read(status.pipeline.results, time.monotonic())
        parts = ["Paused" if source.paused else f"Display {reading.display_hz:.0f} fps"]
        if not (source.paused or source.still):
            parts[0] += f", {reading.dropped} dropped"
            parts += _of_masks(reading, status.pipeline.synced)
        if state.analysis.track.lost and state.scene.anchors & {"world", "ground"}:
            parts.append("Tracking lost")
        running = next((one for one in status.passes if one.running), None)
        if running:
            parts.insert(1, f"{running.doing}…")
            self.solving.setMaximum(running.total)
            self.solving.setValue(min(running.done, running.total))
        self.solving.setVisible(bool(running))
        self.cancel.setVisible(bool(running))
        self.solve.setVisible(any(one.stopped for one in status.passes))
        self.figures.setText("  ·  ".join(filter(None, [*parts, *remarks])))
        self.source.setText("{}×{} {}".format(*state.frame.size, source.detail).strip())


def _of_masks(reading: Reading, synced: bool) -> list[str]:
    parts = [f"Masks {reading.mask_hz:.{int(reading.mask_hz < 10)}f} a second"]
    if reading.mask_age_s is not None:
        parts.append(f"Mask age {reading.mask_age_s * 1000:.0f} ms")
    if reading.delay_s is not None:
        parts.append(f"Delay {reading.delay_s * 1000:.0f} ms, {'synced' if synced else 'live'}")
    return parts
