"""Several engines, each at its own pace, and which frame each is working on."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.errors import HinterError
from app.inference.engine import Engine
from app.inference.result import Layer
from app.pipeline.timeline import Moment
from app.scene.settings import ModelSettings


class Arrival(NamedTuple):
    moment: Moment
    layers: dict[str, Layer]


@dataclass
class _Seat:
    engine: Engine
    layers: set[str]
    working_on: Moment | None = None
    image: np.ndarray | None = None  # the last that it was given
    offered: int | None = None
    reached: int = -1


class Models:
    """An engine gets a frame only when it is idle, so the frame in its hands is always known.

    With `lag`, each plays a model that needs exactly that many frames, apart from the first.
    """

    def __init__(
        self,
        settings: ModelSettings,
        threaded: bool = False,
        lag: int = 0,
        on_result: Callable[[], object] = lambda: None,
    ) -> None:
        self.submit_cpu_s = 0.0  # which is the models' own time, when they are not threaded
        self._lag, self._slow_s = lag, 0.0
        self._seats: list[_Seat] = []
        self.layers: set[str] = set()
        try:
            for name in reversed(settings.names):
                engine = Engine(
                    name, backend=settings.backend, threaded=threaded, on_result=on_result
                )
                self._seats.append(_Seat(engine, set(engine.layers) - self.layers))
                self.layers |= set(engine.layers)
        except HinterError:
            self.close()
            raise

    @property
    def reached(self) -> float:
        """The newest serial up to which every layer has a result."""
        return min((seat.reached for seat in self._seats if seat.layers), default=np.inf)

    @property
    def oldest_needed(self) -> float:
        return min((s.working_on.serial for s in self._seats if s.working_on), default=np.inf)

    def slow_down(self, slow_s: float) -> None:
        """As with `lag`, an epoch's first result is not held up."""
        self._slow_s = slow_s
        for seat in self._seats:
            seat.engine.slow_s = slow_s if seat.reached >= 0 else 0.0

    def restart(self) -> None:
        self._seats = [_Seat(seat.engine, seat.layers) for seat in self._seats]

    def exchange(self, newest: Moment) -> Iterator[Arrival]:
        """Collects what is done, and hands the newest frame to each engine that is free."""
        for seat in self._seats:
            yield from self._collect(seat, newest)
            due = seat.offered is None or newest.serial >= seat.offered + max(self._lag, 1)
            if seat.working_on or not due or not seat.layers:
                continue
            if newest.frame.image is seat.image:  # a photo is segmented once
                seat.reached = newest.serial
                continue
            seat.working_on, seat.image, seat.offered = newest, newest.frame.image, newest.serial
            self.slow_down(self._slow_s)
            started_s = time.thread_time()
            seat.engine.submit(newest.frame)
            self.submit_cpu_s += time.thread_time() - started_s
            yield from self._collect(seat, newest)

    def close(self) -> None:
        for seat in self._seats:
            seat.engine.close()

    def _collect(self, seat: _Seat, newest: Moment) -> Iterator[Arrival]:
        moment = seat.working_on
        if not moment or (seat.reached >= 0 and newest.serial < moment.serial + self._lag):
            return
        try:
            while (result := seat.engine.get_result()) and result.frame is not moment.frame:
                pass  # of an earlier epoch
        except HinterError:
            seat.working_on, seat.reached = None, moment.serial
            raise
        if result:
            seat.working_on, seat.reached = None, moment.serial
            yield Arrival(moment, {name: result.layers[name] for name in seat.layers})
