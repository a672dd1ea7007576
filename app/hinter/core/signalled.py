"""Remembers that a signal has asked the process to end.

The signal's handler raises SystemExit wherever the main thread happens to be. That is lost if it
is in a callback from C or in a finaliser, or where PyAV raises an error of its own over it. So
long loops ask again here.
"""

import sys
import threading

_status: int | None = None


def note(status: int | None) -> None:
    """Keeps the exit status that a signal asks for. None forgets it."""
    global _status
    _status = status


def is_pending() -> bool:
    return _status is not None


def exit_if_pending() -> None:
    """Only the main thread exits: it ends the others."""
    if is_pending() and threading.current_thread() is threading.main_thread():
        sys.exit(_status)
