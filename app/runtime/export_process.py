"""Runs an export in a child process, with a GL context and an interpreter lock of its own."""

import logging
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from app.core import process
from app.core.errors import HinterError, as_hinter_error
from app.runtime.export import Job, run

GRACE_S = 5.0


class _CancelledError(HinterError):
    pass


class ExportProcess:
    """Call `poll` now and then. Once it is false, `error` says why the export failed, if it did."""

    def __init__(self, job: Job) -> None:
        self.job, self.done, self.total = job, 0, 0
        self.error: str | None = None
        self.warnings: list[str] = []
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._child = context.Process(target=_export, args=(job, theirs), name="export")
        self._child.start()
        theirs.close()
        self._finished = False

    def poll(self) -> bool:
        try:
            while not self._finished and self._pipe.poll():
                kind, value = self._pipe.recv()
                if kind == "progress":
                    self.done, self.total = value
                elif kind == "warning":
                    self.warnings.append(value)
                else:
                    self.error, self._finished = value, True
        except (EOFError, OSError):
            self.error, self._finished = f"The export of {self.job.out} stopped unexpectedly", True
        return not self._finished

    def close(self) -> None:
        """Cancels it if it still runs: the child sees the pipe close, as it does if Hinter dies."""
        self._pipe.close()
        self._child.join(GRACE_S)
        self._child.kill()
        self._child.join()
        self._child.close()


def _export(job: Job, pipe: Connection) -> None:
    def send(*message: object) -> None:
        try:
            pipe.send(message)
        except OSError:
            raise _CancelledError from None

    class Warnings(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send("warning", record.getMessage())

    @contextmanager
    def progress(total: int | None) -> Iterator[Callable[[], None]]:
        steps = iter(range(2**62))

        def advance() -> None:
            send("progress", (next(steps), total or 0))

        advance()
        yield advance

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window decides
    process.set_up()
    logging.getLogger("app").addHandler(Warnings(logging.WARNING))
    with suppress(_CancelledError):
        try:
            run(job, progress)
            send("end", None)
        except Exception as error:
            send("end", str(as_hinter_error(error)))
