"""Snapshots and recordings of the picture, at the source's size, the marker, and traces."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence

from app.errors import HinterError
from app.files import unused
from app.output.image import write_image
from app.output.marker_page import side_px, write_marker_page
from app.output.recorder import Recorder
from app.scene.settings import AUTO
from app.trace import write_chrome_trace
from app.tracking.marker import marker_picture
from app.ui.icons import icon
from app.ui.link import Link
from app.ui.transport import clock
from app.ui.view import View

RED = "#e0302a"


class Saving(QObject):
    saved = Signal(object, str)  # the path, and anything else to say

    def __init__(self, view: View, link: Link) -> None:
        super().__init__(view)
        self._view, self._link = view, link
        self._recorder: Recorder | None = None
        self._started_s = self._added_s = 0.0
        self._writers: list[threading.Thread] = []
        self.snapshot = QAction(icon("snapshot"), "Snapshot", self, shortcut=QKeySequence("Ctrl+S"))
        self.snapshot.triggered.connect(self._snap)
        self.record = QAction(
            icon("record", RED), "Record", self, shortcut=QKeySequence("Ctrl+R"), checkable=True
        )
        self.record.toggled.connect(lambda on: self._start() if on else self._stop())
        self.marker = QAction("Save the marker to print", self)
        self.marker.triggered.connect(self._save_marker)
        self.trace = QAction("Save trace", self, toolTip="As a Chrome trace, for Perfetto")
        self.trace.triggered.connect(self._save_trace)

    def add_frame(self) -> None:
        if not self._recorder:
            return
        try:
            if (pixels := self._view.full_size()) is not None:
                self._added_s = time.monotonic()
                self._recorder.add(pixels, self._added_s)
        except HinterError as error:
            self._recorder.error = error

    def refresh(self) -> None:
        if self._recorder and self._recorder.error:
            self.record.setChecked(False)
        elif self._recorder:
            self.record.setText(f"Stop {clock(time.monotonic() - self._started_s)}")
            if time.monotonic() > self._added_s + 0.5:  # paused: players want frames all the same
                self.add_frame()

    def close(self) -> None:
        self.record.setChecked(False)
        for writer in self._writers:
            writer.join()

    def _path(self, kind: str, suffix: str) -> Path:
        folder = self._link.settings.output.folder
        home = platformdirs.user_videos_path() / "Hinter" if folder == AUTO else Path(folder)
        return unused(
            home.expanduser().absolute() / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}"
        )

    def _in_background(self, write: Callable[[], tuple[Path, str]]) -> None:
        """One after the other, so that two files made in one second get two names."""
        earlier = [writer for writer in self._writers if writer.is_alive()]

        def work() -> None:
            for writer in earlier:
                writer.join()
            try:
                self.saved.emit(*write())
            except HinterError as error:
                self._link.on_failure("running", error)

        self._writers = [*earlier, threading.Thread(target=work, name="writer")]
        self._writers[-1].start()

    def _snap(self) -> None:
        def write() -> tuple[Path, str]:
            assert pixels is not None
            write_image(path := self._path("snapshot", ".png"), pixels[..., :3])
            return path, ""

        try:
            if (pixels := self._view.full_size()) is not None:
                self._in_background(write)
        except HinterError as error:
            self._link.on_failure("running", error)

    def _save_marker(self) -> None:
        def write() -> tuple[Path, str]:
            marker = marker_picture(side_px(self._link.settings.scene.marker_size_m))
            write_marker_page(path := self._path("marker", ".pdf"), marker)
            return path, "Print it at 100%."

        self._in_background(write)

    def _save_trace(self) -> None:
        spans = list(self._link.session.pipeline.trace)

        def write() -> tuple[Path, str]:
            write_chrome_trace(spans, path := self._path("trace", ".json"))
            return path, ""

        self._in_background(write)

    def _start(self) -> None:
        player = self._link.session.player
        try:
            if not (player and player.source and self._view.shot):
                raise HinterError("Cannot record: there is no picture yet")
            self._recorder = Recorder(self._path("recording", ".mp4"), player.source.rate_hz)
        except HinterError as error:
            self._link.on_failure("running", error)
            self.record.setChecked(False)
            return
        self._started_s = time.monotonic()
        self.record.setIcon(icon("stop", RED))
        self.add_frame()

    def _stop(self) -> None:
        recorder, self._recorder, now_s = self._recorder, None, time.monotonic()
        self.record.setText("Record")
        self.record.setIcon(icon("record", RED))

        def finish() -> tuple[Path, str]:
            assert recorder
            recorder.stop(now_s)
            dropped = f"The encoder fell behind and dropped {recorder.dropped} frames."
            return recorder.path, dropped if recorder.dropped else ""

        if recorder:
            self._in_background(finish)
