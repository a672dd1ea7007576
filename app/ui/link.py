"""Brings the session's news, and Hinter's warnings, from their threads to Qt's."""

import logging
import threading
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from app.errors import HinterError
from app.pipeline.session import Session
from app.render.shot import Shot
from app.scene.settings import Settings


class Link(QObject):
    shot_ready = Signal(object)
    settings_changed = Signal()
    failed = Signal(str, object)  # as Listener.on_failure
    _shot_waits = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._shot: Shot | None = None
        self._lock = threading.Lock()
        self._shot_waits.connect(self._pass_on, Qt.ConnectionType.QueuedConnection)
        self._warnings = _Warnings(self)
        self.session = Session(settings, self)

    def start(self) -> None:
        """Call it once the signals are connected."""
        logging.getLogger("app").addHandler(self._warnings)
        self.session.start()

    def close(self) -> None:
        logging.getLogger("app").removeHandler(self._warnings)
        self.session.close()

    @property
    def settings(self) -> Settings:
        return self.session.settings

    def change(self, changes: Mapping[str, Any]) -> None:
        try:
            self.session.change(changes)
        except HinterError as error:
            self.on_failure("running", error)

    def on_shot(self, shot: Shot) -> None:
        """The newest wins, so a busy window never builds up a backlog."""
        with self._lock:
            waiting, self._shot = self._shot, shot
        if not waiting:
            self._shot_waits.emit()

    def on_settings(self) -> None:
        self.settings_changed.emit()

    def on_failure(self, part: str, error: HinterError) -> None:
        self.failed.emit(part, error)

    def _pass_on(self) -> None:
        with self._lock:
            shot, self._shot = self._shot, None
        self.shot_ready.emit(shot)


class _Warnings(logging.Handler):
    def __init__(self, link: Link) -> None:
        super().__init__(logging.WARNING)
        self._link = link

    def emit(self, record: logging.LogRecord) -> None:
        self._link.failed.emit("running", HinterError(record.getMessage()))
