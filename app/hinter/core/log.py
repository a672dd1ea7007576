"""The log file, and hooks that bring an unexpected error in any thread to it and to the user."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler

from hinter.core import resources
from hinter.core.errors import as_hinter_error

MAX_BYTES = 1_000_000


class _File(RotatingFileHandler):
    """It keeps warnings and tracebacks. A log that cannot be written must not stop the work."""

    def __init__(self) -> None:
        super().__init__(resources.log_file(), "a", MAX_BYTES, 1, "utf-8", True, "backslashreplace")
        self.setFormatter(logging.Formatter("%(asctime)s %(threadName)s: %(message)s"))
        self.addFilter(lambda record: record.levelno >= logging.WARNING or bool(record.exc_info))

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            resources.log_file().parent.mkdir(parents=True, exist_ok=True)
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        pass


@contextmanager
def kept(to_the_user: logging.Handler) -> Iterator[None]:
    log, file = logging.getLogger("hinter"), _File()
    hooks, told = (sys.excepthook, threading.excepthook), set()

    def report(error: BaseException | None) -> None:
        if error and repr(error) not in told:  # one in a paint event comes again with each frame
            told.add(repr(error))
            log.error("%s", as_hinter_error(error))

    log.setLevel(logging.DEBUG)
    log.handlers += [to_the_user, file]
    sys.excepthook = lambda kind, error, trace: report(error)
    threading.excepthook = lambda about: report(about.exc_value)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = hooks
        for handler in (to_the_user, file):
            log.removeHandler(handler)
        with suppress(OSError):
            file.close()
