"""Opens the window for the benchmark, which watches it from outside."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSize, QTimer

from hinter.editing.arrival import Arrival
from hinter.ui.application import Launch
from hinter.ui.start import start_qt

REPORT_MS = 500


def run_timed_window(
    changes: Mapping[str, Any],
    picture: tuple[int, int],
    arrivals: Sequence[Arrival],
    records: bool,
    report: Callable[[int], object],
) -> None:
    """`picture` is in the screen's own pixels. `report` gets the number of masks made so far."""
    application = start_qt()
    window = Launch(changes, new_objects=arrivals).window
    window.move(0, 0)
    window.show()
    window.resize(window.size() - window.view.size() + QSize(*picture) / window.devicePixelRatioF())
    timer = QTimer(window, interval=REPORT_MS)
    timer.timeout.connect(lambda: report(window.bridge.status.pipeline.results))
    timer.start()

    def record() -> None:
        if window.view.state and not window.recording.active:
            window.recording.record.trigger()

    if records:
        timer.timeout.connect(record)
    application.exec()
