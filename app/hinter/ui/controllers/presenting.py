"""For screen recorders: the bare picture, in a frameless window of a fixed size."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtWidgets import QMainWindow, QWidget

UNBOUNDED = 2**24 - 1  # Qt's QWIDGETSIZE_MAX


class Presenting:
    def __init__(self, window: QMainWindow, chrome: list[QWidget]) -> None:
        self._window = window
        self._chrome = chrome
        self._hidden: list[QWidget] = []
        self._geometry: QByteArray | None = None

    @property
    def on(self) -> bool:
        return self._geometry is not None

    def start(self, size: str) -> None:
        window = self._window
        self._geometry = window.saveGeometry()
        corner = window.geometry().topLeft()
        self._hidden = [widget for widget in self._chrome if widget.isVisible()]
        for widget in self._hidden:
            widget.hide()
        window.showNormal()
        self._frame(False)
        width, height = (round(int(side) / window.devicePixelRatioF()) for side in size.split("x"))
        window.setFixedSize(width, height)
        window.move(corner)

    def stop(self) -> None:
        geometry = self._geometry
        self._geometry = None
        if geometry is not None:
            self._window.setMinimumSize(QSize(0, 0))
            self._window.setMaximumSize(UNBOUNDED, UNBOUNDED)
            self._frame(True)
            for widget in self._hidden:
                widget.show()
            self._window.restoreGeometry(geometry)

    def _frame(self, shown: bool) -> None:
        self._window.setWindowFlag(Qt.WindowType.FramelessWindowHint, not shown)
        self._window.show()
        self._window.activateWindow()
