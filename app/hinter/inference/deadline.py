"""Runs someone else's network on a thread of its own, so that Hinter can give up on it."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress

import numpy as np

from hinter.inference.backends.network import Feeds, Network

FIRST_RUN_S = 90.0
LEAST_S, TIMES_THE_SLOWEST = 10.0, 20
PATIENCE_S = 1.0  # for a run that was told to stop
POLL_S = 0.2  # on Windows, Ctrl-C does not end a wait

_running: dict[threading.Thread, "Deadline"] = {}


def time_limit_s(slowest_s: float | None) -> float:
    """Gives how long a run may take, from the slowest so far."""
    return FIRST_RUN_S if slowest_s is None else max(LEAST_S, TIMES_THE_SLOWEST * slowest_s)


class Deadline:
    """Once it has given up, every run fails at once."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._slowest_s: float | None = None
        self._outcome: Future[Sequence[np.ndarray]] = Future()
        self._cause = ""

    def run(self, feeds: Feeds) -> Sequence[np.ndarray]:
        outcome = self._outcome = Future[Sequence[np.ndarray]]()
        if self._cause:
            raise TimeoutError(self._cause)
        started_s = time.monotonic()
        limit_s = time_limit_s(self._slowest_s)
        thread = threading.Thread(
            target=self._work, args=(feeds, outcome), name="network", daemon=True
        )
        thread.start()
        while not wait([outcome], POLL_S).done:
            if time.monotonic() > started_s + limit_s:
                self.give_up(f"it gave no result in {limit_s:.0f} s")
        self._slowest_s = max(self._slowest_s or 0, time.monotonic() - started_s)
        return outcome.result()

    def give_up(self, cause: str = "it was stopped") -> None:
        """Any thread may."""
        self._cause = cause
        with suppress(InvalidStateError):
            self._outcome.set_exception(TimeoutError(cause))
        self._network.stop()

    def close(self) -> None:
        self.give_up()
        for thread in [thread for thread, owner in list(_running.items()) if owner is self]:
            thread.join(PATIENCE_S)

    def _work(self, feeds: Feeds, outcome: Future[Sequence[np.ndarray]]) -> None:
        _running[threading.current_thread()] = self
        with suppress(InvalidStateError):
            try:
                outcome.set_result(self._network.run(feeds))
            except Exception as error:
                outcome.set_exception(error)
        del _running[threading.current_thread()]


def give_up_all() -> None:
    for deadline in list(_running.values()):
        deadline.give_up()


def any_is_stuck() -> bool:
    """Gives up on all. Python aborts if it ends while one is left inside a runtime."""
    for deadline in list(_running.values()):
        deadline.close()
    return bool(_running)
