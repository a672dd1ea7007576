"""Lets threads that were told to stop finish their last call before Python ends.

Python aborts if it ends while a daemon thread is inside OpenCV or a runtime.
"""

import atexit
import threading
import time
from weakref import WeakSet

PATIENCE_S = 8.0  # for all of them, since a camera's driver may block for ever

_ending: WeakSet[threading.Thread] = WeakSet()
_lock = threading.Lock()


def let_end(thread: threading.Thread, wait_s: float) -> None:
    """Waits so long for a thread that has been told to stop, and longer at the exit."""
    with _lock:
        _ending.add(thread)
    thread.join(wait_s)


@atexit.register
def _await_all() -> None:
    until_s = time.monotonic() + PATIENCE_S
    with _lock:
        threads = list(_ending)
    for thread in threads:
        thread.join(max(until_s - time.monotonic(), 0))
