"""Lets a signal end a command or a job at once, with its temporary files taken away."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hinter.inference import deadline

SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """For the main thread. A signal that is ignored, as under nohup, stays so."""

    def stop(number: int, _: object) -> None:
        deadline.give_up_all()
        sys.exit(128 + number)

    heeded = (number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN)
    before = {number: signal.signal(number, stop) for number in heeded}
    status = 0
    try:
        yield
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else 1
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if deadline.any_is_stuck():
            sys.stdout.flush()
            os._exit(status)
