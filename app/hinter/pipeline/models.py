"""Several engines, each at its own pace, and which frame each is working on."""

import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hinter.analysis.late_result import LateResult
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH
from hinter.core.trace import Span
from hinter.inference.engine import Boxes, Engine
from hinter.pipeline.supplements import Supplement, supplements_for
from hinter.scene.settings import ModelSettings


class Ticket(NamedTuple):
    serial: int
    frame: Frame


class ModelError(HinterError):
    """A model that had loaded fails or hangs on a frame."""

    def __init__(self, cause: HinterError, frame: Frame) -> None:
        super().__init__(f"Frame {frame.index}: {cause}")
        self.cause = cause


DEPTH_EVERY = 3  # frames, live: the bundled depth is carried between its results
OUTLINES_EVERY = 2
Collected = tuple[LateResult, tuple[Span, ...]]


@dataclass
class _Seat:
    place: int
    engine: Engine
    layers: set[str]
    on_boxes: bool
    unhurried: bool = False  # it gets only some frames, and the picture does not wait for it
    next_job: tuple[Ticket, Boxes] | None = None
    working_on: Ticket | None = None
    image: np.ndarray | None = None  # the last that it was given
    offered: int | None = None
    reached: int = -1


class Models:
    """An engine gets a frame only when it is idle, so the frame in its hands is always known.

    Unless `threaded`, every model runs in sync mode. With `lag`, each plays a model that needs
    exactly that many frames, apart from the first.
    """

    def __init__(
        self,
        settings: ModelSettings,
        threaded: bool = False,
        lag: int = 0,
        on_result: Callable[[], object] = lambda: None,
    ) -> None:
        self.submit_cpu_s = 0.0  # which is the models' own time, when they are not threaded
        self.every = 1  # frames, at the least, from one that a model is given to the next
        self._lag, self._slow_s = lag, 0.0
        self.engines: list[Engine] = []
        self._supplements: list[Supplement] = []
        modes = settings.mode.split(",")
        try:
            for place, name in enumerate(settings.names):
                self.engines.append(
                    Engine(
                        name,
                        backend=settings.backend,
                        device=settings.device,
                        threaded=threaded and modes[-1 if place else 0] == "async",
                        on_result=on_result,
                    )
                )
            if settings.on_boxes and self.engines[1:] and not self.engines[0].finds_instances:
                raise HinterError(
                    f"model.on_boxes needs a first model that finds boxes, not {settings.names[0]}"
                )
        except HinterError:
            self.close()
            raise
        givers = {layer: engine for engine in self.engines for layer in engine.rough_layers}
        givers |= {n: e for e in self.engines for n in e.layers if n not in e.rough_layers}
        self.named_layers = set(givers)
        self.specs = {name: engine.specs[name] for name, engine in givers.items()}
        self._threaded, self._on_result = threaded, on_result
        self._supplements = supplements_for(settings.names, givers)
        self._standing_by = list(self._supplements)
        self._wanted: Collection[str] = ()
        self._only_outlines = False
        # With those that are made only when they are wanted.
        self.layers = self.named_layers.union(*(one.layers for one in self._supplements))
        self._seats = [
            _Seat(place, engine, layers, settings.on_boxes and place > 0)
            for place, engine in enumerate(self.engines)
            if (layers := {n for n, giver in givers.items() if giver is engine})
            or engine.finds_instances
        ]

    @property
    def own_layers(self) -> set[str]:
        """Those of the named models, with the depth that belongs to a bundled one."""
        return self.named_layers | (self.layers & {DEPTH})

    @property
    def reached(self) -> float:
        """The newest serial up to which every model has a result."""
        awaited = (seat for seat in self._active() if not (seat.unhurried or self._only_outlines))
        return min((seat.reached for seat in awaited), default=np.inf)

    @property
    def oldest_needed(self) -> float:
        tickets = [s.working_on or (s.next_job and s.next_job[0]) for s in self._active()]
        return min((ticket.serial for ticket in tickets if ticket), default=np.inf)

    def slow_down(self, slow_s: float) -> None:
        """As with `lag`, an epoch's first result is not held up."""
        self._slow_s = slow_s
        for seat in self._seats:
            seat.engine.slow_s = slow_s if seat.reached >= 0 else 0.0

    def want(self, layers: Collection[str], only_outlines: bool = False) -> None:
        """Masks that only give depth its outlines need not be waited for, nor made so often."""
        self._wanted, self._only_outlines = layers, only_outlines and self._threaded

    def restart(self) -> None:
        self._seats = [
            _Seat(s.place, s.engine, s.layers, s.on_boxes, s.unhurried) for s in self._seats
        ]

    def exchange(self, newest: Ticket) -> Iterator[Collected]:
        """Collects what is done, and hands the newest work to each engine that is free."""
        self._call_up()
        for seat in self._active():
            yield from self._collect(seat, newest)
            if seat.working_on:
                continue
            if not seat.on_boxes:
                self._offer(seat, newest)
            elif not seat.next_job:
                seat.reached = self._seats[0].reached
            if seat.next_job:
                (ticket, boxes), seat.next_job = seat.next_job, None
                seat.working_on, seat.offered = ticket, ticket.serial
                seat.image = ticket.frame.image
                self.slow_down(self._slow_s)
                started_s = time.thread_time()
                seat.engine.submit(ticket.frame, boxes)
                self.submit_cpu_s += time.thread_time() - started_s
                yield from self._collect(seat, newest)

    def close(self) -> None:
        for engine in self.engines:
            engine.close()
        for supplement in self._supplements:
            supplement.close()

    def _active(self) -> list[_Seat]:
        """A supplement rests while nothing wants it, once it has handed in its last frame."""
        return [
            seat
            for seat in self._seats
            if seat.place < len(self.engines) or seat.working_on or seat.layers & {*self._wanted}
        ]

    def _call_up(self) -> None:
        for supplement in [one for one in self._standing_by if one.layers & {*self._wanted}]:
            try:
                engine = supplement.engine(self._threaded, self._on_result)
            except Exception:
                self._standing_by.remove(supplement)
                self.layers = self.layers - supplement.layers
                raise
            if engine:
                self._standing_by.remove(supplement)
                unhurried = self._threaded and DEPTH in supplement.layers
                self._seats.append(
                    _Seat(len(self.engines), engine, supplement.layers, False, unhurried)
                )

    def _offer(self, seat: _Seat, newest: Ticket) -> None:
        least = DEPTH_EVERY if seat.unhurried else OUTLINES_EVERY if self._only_outlines else 1
        every = max(self._lag, self.every, least)
        if newest.frame.image is seat.image:  # a photo is segmented once
            seat.reached = newest.serial
        elif seat.offered is None or newest.serial >= seat.offered + every:
            seat.next_job = newest, None

    def _collect(self, seat: _Seat, newest: Ticket) -> Iterator[Collected]:
        ticket = seat.working_on
        if not ticket or (seat.reached >= 0 and newest.serial < ticket.serial + self._lag):
            return
        try:
            while (result := seat.engine.get_result()) and result.frame is not ticket.frame:
                pass  # of an earlier epoch
        except Exception as error:  # whatever it was, the next frame may go well
            seat.working_on, seat.reached = None, ticket.serial
            raise ModelError(as_hinter_error(error), ticket.frame) from error
        if result:
            seat.working_on, seat.reached = None, ticket.serial
            for follower in (s for s in self._seats if s.on_boxes and seat.place == 0):
                follower.next_job = ticket, result.instances
            finder = seat.place if seat.engine.finds_instances else None
            layers = {name: result.layers[name] for name in seat.layers}
            found = layers, finder, result.instances, ticket.frame.image
            yield LateResult(ticket.serial, ticket.frame.captured_s, *found), result.spans
