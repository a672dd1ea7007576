"""The status line."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QStatusBar

from app.pipeline.meter import Meter
from app.pipeline.session import Session
from app.render.shot import Shot


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.meter = Meter()
        self.figures, self.source = QLabel(), QLabel()
        self.source.setTextFormat(Qt.TextFormat.PlainText)
        self.figures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.figures, 1)
        self.figures.setTextFormat(Qt.TextFormat.PlainText)
        self.addPermanentWidget(self.source)

    def refresh(self, shot: Shot, remarks: Sequence[str]) -> None:
        pipeline, player = self._session.pipeline, self._session.player
        if not (player and player.source):
            return
        reading = self.meter.read(pipeline.results, time.monotonic())
        parts = ["Paused" if player.paused else f"Display {reading.display_hz:.0f} fps"]
        if not (player.paused or player.source.still):
            parts.append(f"Masks {reading.mask_hz:.{int(reading.mask_hz < 10)}f} a second")
            if reading.mask_age_s is not None:
                parts.append(f"Mask age {reading.mask_age_s * 1000:.0f} ms")
            if reading.delay_s is not None:
                timing = "synced" if pipeline.timing.synced else "live"
                parts.append(f"Delay {reading.delay_s * 1000:.0f} ms, {timing}")
        shown = pipeline.shown
        if shown and shown.motion.lost and "world" in shot.scene.anchors:
            parts.append("Tracking lost")
        self.figures.setText("  ·  ".join(filter(None, [*parts, *remarks])))
        self.source.setText("{}×{} {}".format(*shot.frame.size, player.source.detail).strip())
