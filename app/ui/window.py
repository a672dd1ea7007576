"""The main window: it lays the parts out and connects them."""

import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QDockWidget, QMainWindow, QVBoxLayout, QWidget

from app.errors import HinterError
from app.inference.recognise import IncompleteError
from app.inference.sketch import Sketch
from app.render.shot import Shot
from app.ui import choices
from app.ui.dragging import Dragging
from app.ui.link import Link
from app.ui.overlay import Overlay
from app.ui.panel import Panel
from app.ui.saving import Saving
from app.ui.status import Status
from app.ui.teaching import Teaching
from app.ui.timings import Timings
from app.ui.toolbar import Toolbar
from app.ui.transport import Transport
from app.ui.view import View

REFRESH_MS = 200


class Window(QMainWindow):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link, self.view = link, View(link.session.pipeline.trace)
        self.overlay, self.saving = Overlay(self.view, link), Saving(self.view, link)
        self.transport, self.status = Transport(link.session), Status(link.session)
        self.panel, self.dock = Panel(link), QDockWidget("Settings")
        self.timings = Timings(link.session.pipeline.trace, self.saving.trace)
        switches = (dock.toggleViewAction() for dock in (self.dock, self.timings))
        self.toolbar = Toolbar(link, self.saving, *switches)
        self.teaching: Teaching | None = None
        Dragging(self.view, link)
        self._lay_out()

        link.shot_ready.connect(self._present)
        link.settings_changed.connect(self._show_settings)
        link.failed.connect(self._fail)
        self.view.failed.connect(self.overlay.alarm)
        self.view.frameSwapped.connect(self._count)
        self.saving.saved.connect(self._tell_saved)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self._show_settings()

    def _lay_out(self) -> None:
        middle = QWidget()
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.view, 1)
        column.addWidget(self.transport)
        self.setCentralWidget(middle)
        self.dock.setWidget(self.panel)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.timings)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        full_screen = QAction("Full screen", self, shortcut=QKeySequence("F11"))
        full_screen.triggered.connect(
            lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        )
        leave = QAction("Quit", self, shortcut=QKeySequence("Ctrl+Q"))
        leave.triggered.connect(self.close)
        self.addActions([self.toolbar.open_file, self.transport.pause, full_screen, leave])
        self.setAcceptDrops(True)
        self.view.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        dropped: dict[str, list[str]] = {}
        for url in event.mimeData().urls():
            name = url.toLocalFile() or url.toString()
            dropped.setdefault(choices.key_for_file(Path(name)), []).append(name)
        for key, names in dropped.items():  # several models run together
            self.link.change({key: names if key == "model.names" else names[-1]})

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        if self.teaching:
            self.teaching.reject()
        self.saving.close()
        self.link.close()
        self.view.release()
        super().closeEvent(event)

    def _present(self, shot: Shot) -> None:
        self.view.present(shot)
        self.saving.add_frame()

    def _count(self) -> None:
        if self.view.shot:
            self.status.meter.drawn(self.view.shot, time.monotonic())

    def _fail(self, part: str, error: HinterError) -> None:
        if isinstance(error, IncompleteError):
            self._teach(error.sketch)
        else:
            self.overlay.alarm(str(error))
        self.panel.refresh(self._in_effect(), everything=True)

    def _teach(self, sketch: Sketch) -> None:
        if self.teaching:
            self.teaching.reject()
        if self.isVisible():
            self.teaching = Teaching(
                self, sketch, lambda: self.view.shot.frame if self.view.shot else None
            )
            self.teaching.added.connect(lambda name: self.link.change({"model.names": name}))
            self.teaching.show()

    def _tell_saved(self, path: Path, remark: str) -> None:
        folder = QUrl.fromLocalFile(path.parent)
        show = ("Show folder", lambda: QDesktopServices.openUrl(folder))
        self.overlay.news(f"Saved {path}. {remark}".strip(), show)

    def _show_settings(self) -> None:
        self.panel.refresh(self._in_effect())
        self.toolbar.refresh()
        opened = self.link.session.player and choices.title_of(self.link.settings.source.name)
        # Qt takes [*] for its placeholder, unless it is doubled.
        self.setWindowTitle(f"{opened} - Hinter".replace("[*]", "[*][*]") if opened else "Hinter")

    def _in_effect(self) -> dict[str, float]:
        """What the settings that are on auto come to."""
        if not (shot := self.view.shot):
            return {}
        return {
            "camera.fov_deg": shot.frame.intrinsics.fov_deg,
            "camera.pitch_deg": self.link.session.pipeline.anchors.pitch_deg(shot.settings),
            "occlusion.person_distance_m": round(shot.distances_m["person"], 1),
        }

    def _refresh(self) -> None:
        self.saving.refresh()
        if self.isMinimized():
            return
        self.overlay.refresh()
        self.timings.plot.update()
        if shot := self.view.shot:
            self.transport.refresh(shot.frame.time_s)
            self.status.refresh(shot)
            self.panel.refresh(self._in_effect())
