"""Runs an export or a pass in a child process, with an interpreter lock and GL of its own."""

import itertools
import logging
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from hinter.core import process
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.progress import Progress
from hinter.runtime.offline.stopping import stopped_by_signals

GRACE_S = 5.0
Runner = Callable[[Any, Progress], object]


class _CancelledError(HinterError):
    pass


class ChildJob:
    """Call `poll` now and then. Once it is false, there is a `result`, or an `error`."""

    def __init__(self, run: Runner, job: Any, title: str) -> None:
        self.job = job
        self._title = title
        self.doing = ""
        self.done = 0
        self.total = 0
        self.result: Any = None
        self.error: str | None = None
        self.warnings: list[str] = []
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._child = context.Process(target=_work, args=(run, job, theirs), name="job")
        self._child.start()
        theirs.close()
        self._finished = False

    def poll(self) -> bool:
        try:
            while not self._finished and self._pipe.poll():
                kind, value = self._pipe.recv()
                if kind == "progress":
                    self.doing, self.done, self.total = value
                elif kind == "warning":
                    self.warnings.append(value)
                else:
                    (self.result, self.error) = value
                    self._finished = True
        except (EOFError, OSError):
            self.error = f"{self._title} stopped unexpectedly"
            self._finished = True
        return not self._finished

    def close(self) -> None:
        """Cancels it if it still runs: the child sees the pipe close, as it does if Hinter dies."""
        self._pipe.close()
        self._child.join(GRACE_S / 5)
        if sys.platform != "win32":  # where it could not clear up
            self._child.terminate()  # it may be waiting for a model
        self._child.join(GRACE_S)
        self._child.kill()
        self._child.join()
        self._child.close()


def _work(run: Runner, job: Any, pipe: Connection) -> None:
    def send(*message: object) -> None:
        try:
            pipe.send(message)
        except OSError:
            raise _CancelledError from None

    class Warnings(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send("warning", record.getMessage())

    @contextmanager
    def progress(doing: str, total: int | None) -> Iterator[Callable[[], None]]:
        steps = itertools.count()

        def advance() -> None:
            send("progress", (doing, next(steps), total or 0))

        advance()
        yield advance

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window decides
    process.set_up()
    logging.getLogger("hinter").addHandler(Warnings(logging.WARNING))
    with stopped_by_signals(), suppress(_CancelledError):
        try:
            send("end", (run(job, progress), None))
        except Exception as error:
            send("end", (None, str(as_hinter_error(error))))
