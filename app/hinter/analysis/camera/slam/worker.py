"""Runs the live mapper beside the picture: on a thread, with bundle adjustment in a child process.

pycolmap keeps the interpreter lock for a whole adjustment, which would stop every other thread.
"""

import logging
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from hinter.analysis.camera.slam import solvers
from hinter.core import process

log = logging.getLogger(__name__)


class MappingWorker:
    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "mapping")
        self._child: subprocess.Popen[bytes] | None = None
        self._is_warm = False

    def warm_up(self) -> None:
        """Loads COLMAP here and in the child, so that the first steps of a walk need not wait."""
        if not self._is_warm:
            self._is_warm = True
            self.thread.submit(self._started_child)
            self.thread.submit(solvers.colmap)

    def adjust_bundle(self, bundle: solvers.Bundle, effort: solvers.Effort) -> solvers.Bundle:
        """Only the thread calls this. If the child has died, the next bundle gets a new one."""
        child = self._started_child()
        assert child.stdin and child.stdout
        try:
            pickle.dump((bundle, effort), child.stdin)
            child.stdin.flush()
            adjusted: solvers.Bundle = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            log.warning("The map's bundle adjustment stopped unexpectedly, and starts again")
            self._stop_child()
            return bundle
        return adjusted

    def close(self) -> None:
        self.thread.shutdown(cancel_futures=True)
        self._stop_child()

    def _started_child(self) -> "subprocess.Popen[bytes]":
        if not self._child:
            self._child = subprocess.Popen(
                process.command(__name__),
                env=process.environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        return self._child

    def _stop_child(self) -> None:
        if self._child:
            self._child.kill()
            with suppress(OSError):  # a bundle may be left in the pipe
                self._child.communicate()
            self._child = None


def _serve() -> None:
    """The child adjusts bundles until its pipes close, as they do if Hinter dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    process.set_up()
    solvers.colmap()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(solvers.adjust_bundle(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
