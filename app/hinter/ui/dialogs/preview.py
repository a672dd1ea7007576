"""What the dialogs that show a model's work share: a picture to click, and a thread for it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from hinter.core.errors import as_hinter_error
from hinter.core.images import size_of
from hinter.ui.actions import remark

REFRESH_MS = 100


def pixmap_of(rgb: np.ndarray) -> QPixmap:
    rgb = np.ascontiguousarray(rgb)
    image = QImage(rgb.data, *size_of(rgb), rgb.strides[0], QImage.Format.Format_RGB888)
    return QPixmap.fromImage(image.copy())


class Preview(QLabel):
    """Places are in fractions of it."""

    clicked = Signal(float, float)
    dragged = Signal(float, float)

    def show_picture(self, rgb: np.ndarray) -> None:
        self.setPixmap(pixmap_of(rgb))
        self.setFixedSize(*size_of(rgb))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(event.position().x() / self.width(), event.position().y() / self.height())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.dragged.emit(event.position().x() / self.width(), event.position().y() / self.height())


class WorkingDialog(QDialog):
    """Its models run on one worker thread. Whenever that is idle, `refresh` may give it work."""

    _done = Signal(object, object)  # what takes the outcome, and the outcome

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.remark = remark()
        self._worker = ThreadPoolExecutor(1, "preview")
        self._jobs = 0
        self._done.connect(self._take)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(lambda: None if self._jobs else self.refresh())
        self._timer.start()
        self.finished.connect(self._timer.stop)
        self.finished.connect(lambda: self._worker.shutdown(wait=False, cancel_futures=True))

    def refresh(self) -> None:
        raise NotImplementedError

    def start(self, work: Callable[[], object], take: Callable[[Any], object]) -> None:
        def run() -> None:
            try:
                self._done.emit(take, work())
            except Exception as error:
                self._done.emit(self.remark.setText, str(as_hinter_error(error)))

        self._jobs += 1
        self._worker.submit(run)

    def _take(self, take: Callable[[Any], object], outcome: object) -> None:
        self._jobs -= 1
        take(outcome)
