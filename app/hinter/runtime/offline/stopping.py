"""Lets a signal end a command or a job at once, with its temporary files taken away."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hinter.core import signalled
from hinter.inference import deadline

SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """For the main thread. A signal that is ignored, as under nohup, stays so."""

    def stop(number: int, _: object) -> None:
        deadline.give_up_all()
        signalled.note(128 + number)
        signalled.exit_if_pending()

    def report_unraisable(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is not SystemExit:  # that one is raised again
            earlier_hook(lost)

    earlier_hook = sys.unraisablehook
    sys.unraisablehook = report_unraisable
    heeded = (number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN)
    before = {number: signal.signal(number, stop) for number in heeded}
    status = 0
    try:
        try:
            yield
        finally:
            signalled.exit_if_pending()  # in the place of any error that hid the exit
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else 1
        raise
    finally:
        signalled.note(None)
        sys.unraisablehook = earlier_hook
        for number, handler in before.items():
            signal.signal(number, handler)
        if deadline.any_is_stuck():
            sys.stdout.flush()
            os._exit(status)
