"""Between the session's threads and Qt's: it turns their calls into signals."""

import logging
import math
import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from hinter.core.errors import HinterError
from hinter.editing.editor import Editor
from hinter.runtime.live.playout import Playout
from hinter.runtime.live.session import Session
from hinter.runtime.live.status import Status, Update
from hinter.scene.settings import Settings


class SessionBridge(QObject):
    updated = Signal(object)
    settings_changed = Signal()  # or the scene, or the selection
    refused = Signal()
    failed = Signal(str, object)  # as Listener.on_failure
    _update_waits = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.is_closed = False
        self._playout = Playout()
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._pass_on)
        self._is_signalled = False
        self._update_waits.connect(self._take_signal, Qt.ConnectionType.QueuedConnection)
        self._warnings = _Warnings(self)
        self.session = Session(settings, self)
        self.editor = Editor(self.session, self)

    def start(self) -> None:
        """Call it once the signals are connected."""
        logging.getLogger("hinter").addHandler(self._warnings)
        self.session.start()

    def close(self) -> None:
        self.is_closed = True
        self._timer.stop()
        logging.getLogger("hinter").removeHandler(self._warnings)
        self.session.close()

    @property
    def status(self) -> Status:
        return self.session.status

    def on_update(self, update: Update) -> None:
        """One signal waits at a time. A queue of them would keep a busy window from its input."""
        self._playout.add(update)
        if not self._is_signalled:
            self._is_signalled = True
            self._update_waits.emit()

    def on_settings(self) -> None:
        self.settings_changed.emit()

    def on_refused(self) -> None:
        self.refused.emit()

    def on_failure(self, part: str, error: HinterError) -> None:
        self.failed.emit(part, error)

    def _take_signal(self) -> None:
        """The timer passes it on, so that other events have their turn first."""
        self._is_signalled = False
        self._schedule()

    def _schedule(self) -> None:
        if not self.is_closed and (wait_s := self._playout.wait_s(time.monotonic())) is not None:
            self._timer.start(math.ceil(1000 * wait_s))

    def _pass_on(self) -> None:
        if update := self._playout.take(time.monotonic()):
            self.editor.seen = update.state
            self.updated.emit(update)
        self._schedule()


class _Warnings(logging.Handler):
    def __init__(self, bridge: SessionBridge) -> None:
        super().__init__(logging.WARNING)
        self._bridge = bridge

    def emit(self, record: logging.LogRecord) -> None:
        self._bridge.on_failure("running", HinterError(record.getMessage()))
