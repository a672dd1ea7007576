"""The status line."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QStatusBar

from app.compose.state import FrameState
from app.runtime.meter import Meter, Reading
from app.runtime.status import Status


class StatusLine(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.meter = Meter()
        self.figures, self.source = QLabel(), QLabel()
        self.source.setTextFormat(Qt.TextFormat.PlainText)
        self.figures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.figures, 1)
        self.figures.setTextFormat(Qt.TextFormat.PlainText)
        self.addPermanentWidget(self.source)

    def refresh(self, state: FrameState, status: Status, remarks: Sequence[str]) -> None:
        if not (source := status.source):
            return
        reading = self.meter.read(status.pipeline.results, time.monotonic())
        parts = ["Paused" if source.paused else f"Display {reading.display_hz:.0f} fps"]
        if not (source.paused or source.still):
            parts[0] += f", {reading.dropped} dropped"
            parts += _of_masks(reading, status.pipeline.synced)
        if state.analysis.track.lost and "world" in state.scene.anchors:
            parts.append("Tracking lost")
        self.figures.setText("  ·  ".join(filter(None, [*parts, *remarks])))
        self.source.setText("{}×{} {}".format(*state.frame.size, source.detail).strip())


def _of_masks(reading: Reading, synced: bool) -> list[str]:
    parts = [f"Masks {reading.mask_hz:.{int(reading.mask_hz < 10)}f} a second"]
    if reading.mask_age_s is not None:
        parts.append(f"Mask age {reading.mask_age_s * 1000:.0f} ms")
    if reading.delay_s is not None:
        parts.append(f"Delay {reading.delay_s * 1000:.0f} ms, {'synced' if synced else 'live'}")
    return parts
