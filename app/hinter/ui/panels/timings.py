"""A panel that plots how long each stage took, over the last seconds."""

import time
from statistics import median

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hinter.core.trace import STAGES, Trace
from hinter.ui.actions import remark, row_of

SPAN_S = 10.0


class Plot(QWidget):
    """One row a stage, each on its own scale, with its median and its peak."""

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self._trace = trace

    def minimumSizeHint(self) -> QSize:
        return QSize(420, len(STAGES) * (self.fontMetrics().height() + 3))

    def rows(self, now_s: float) -> dict[str, list[tuple[float, float]]]:
        """For each stage: seconds ago, and milliseconds."""
        rows: dict[str, list[tuple[float, float]]] = {stage: [] for stage in STAGES}
        for span in sorted(self._trace, key=lambda span: span.start_s):
            if span.start_s > now_s - SPAN_S:
                rows[span.stage].append((now_s - span.start_s, span.length_s * 1000))
        return rows

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.height() / len(STAGES)
        left = self.fontMetrics().horizontalAdvance("pre-processing  9999.9 ms, peak 9999  ")
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            for row, (stage, points) in enumerate(self.rows(time.perf_counter()).items()):
                words = QRectF(6, row * height, left - 14, height)
                area = QRectF(left, row * height + 1, self.width() - left - 4, height - 3)
                painter.fillRect(area, self.palette().base())
                painter.setPen(self.palette().windowText().color())
                painter.drawText(words, middle, stage.capitalize())
                if not points:
                    continue
                usual_ms, peak_ms = median(ms for _, ms in points), max(ms for _, ms in points)
                text = f"{usual_ms:.1f} ms, peak {peak_ms:.0f}"
                painter.drawText(words, middle | Qt.AlignmentFlag.AlignRight, text)
                painter.setPen(QColor.fromHsvF(row / len(STAGES), 0.8, 0.75))
                across, up = area.width() / SPAN_S, area.height() / max(peak_ms, 1)
                painter.drawPolyline(
                    [area.bottomRight() - QPointF(ago_s * across, ms * up) for ago_s, ms in points]
                )


class Timings(QWidget):
    def __init__(self, trace: Trace, save: QAction) -> None:
        super().__init__()
        self.plot = Plot(trace)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 6, 6)
        column.setSpacing(2)
        heading = remark(f"The last {SPAN_S:g} seconds", "heading")
        heading.setWordWrap(False)
        heading.setContentsMargins(6, 0, 0, 0)
        column.addWidget(row_of(heading, None, save))
        column.addWidget(self.plot, 1)
        self.hide()
