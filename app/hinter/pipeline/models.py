"""Several engines, each at its own pace, and which frame each is working on."""

import difflib
import math
import time
from collections.abc import Callable, Collection, Iterator

import numpy as np

from hinter.analysis.late_result import LateResult
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH, LayerSpec
from hinter.core.trace import TraceSpan
from hinter.inference.engine import Engine
from hinter.pipeline.distiller import Distiller
from hinter.pipeline.engine_slot import EngineSlot, FrameId
from hinter.pipeline.on_demand import OnDemandModel, on_demand_models
from hinter.scene.settings import ModelSettings

DEPTH_EVERY = 3  # frames, live: the bundled depth is carried between its results
OUTLINES_EVERY = 2
SLOW_OUTLINES_EVERY = 3
TEACHER_REST_FRAMES = 30  # after each result of a pick's model, while outlines move slowly
SHOWN_CLASSES = 8
Collected = tuple[LateResult, tuple[TraceSpan, ...]]


class ModelError(HinterError):
    """A model that had loaded fails or hangs on a frame."""

    def __init__(self, cause: HinterError, frame: Frame) -> None:
        super().__init__(f"Frame {frame.index}: {cause}")
        self.cause = cause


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
        self.threaded = threaded
        self.lag = lag
        self.on_result = on_result
        self.submit_cpu_s = 0.0  # which is the models' own time, when they are not threaded
        self.every = 1  # frames, at the least, from one that a model is given to the next
        # While outlines move slowly, `fast` gets only some frames, and none waits for it.
        self.skips_frames = False
        self.teaches = False  # A slow model gets a student, whose masks stand in for its own.
        self.engines = _started(settings, threaded, on_result)
        self.named_layers: set[str] = set()  # those that are made whether or not they are wanted
        self.specs: dict[str, LayerSpec] = {}
        self._slow_s = 0.0
        self._wanted: set[str] = set()
        self._only_outlines = False
        self._slots = [
            EngineSlot(engine, place, on_boxes=settings.on_boxes and place > 0)
            for place, engine in enumerate(self.engines)
        ]
        self._distillers: dict[EngineSlot, Distiller] = {}
        self._assign_layers()
        self._on_demand = on_demand_models(settings.names, self.named_layers)
        self._not_loaded = list(self._on_demand)

    @property
    def layers(self) -> set[str]:
        """The named layers, and those that are made only when they are wanted."""
        return self.named_layers.union(*(one.layers for one in self._on_demand))

    @property
    def own_layers(self) -> set[str]:
        """Those of the named models, with the depth that belongs to a bundled one."""
        return self.named_layers | (self.layers & {DEPTH})

    @property
    def classes(self) -> list[str]:
        """The models' other classes, any of which `find_classes` makes a layer."""
        slots = (slot for slot in self._slots if not (slot.on_boxes or slot.on_demand))
        return list(dict.fromkeys(name for slot in slots for name in slot.engine.classes))

    @property
    def reached(self) -> float:
        """The newest serial up to which every model has a result."""
        awaited = (slot for slot in self._active() if self._holds_up_frames(slot))
        return min((-1 if s.reached is None else s.reached for s in awaited), default=np.inf)

    @property
    def oldest_needed(self) -> float:
        awaited = (slot.awaited for slot in self._active())
        serials = [frame_id.serial for frame_id in awaited if frame_id]
        taught = [distiller.oldest_needed for distiller in self._distillers.values()]
        return min([*serials, *taught], default=np.inf)

    @property
    def restable(self) -> list[set[str]]:
        """The layers of each bundled network that is quick enough to be woken at any frame."""
        if self.lag or self._slow_s:
            return []
        return [
            slot.layers
            for slot in self._active()
            if slot.engine.is_default or (slot.on_demand and slot.unhurried)
        ]

    @property
    def runs_only_fast(self) -> bool:
        return not self.lag and all(slot.engine.is_default for slot in self._active())

    @property
    def have_rested(self) -> bool:
        """Whether every engine that was told to rest has given its one result since."""
        resting = (slot for slot in self._slots if slot.rests_until_s is not None)
        return all(slot.rests_until_s == math.inf and not slot.working_on for slot in resting)

    def rest(self, layers: Collection[str], until_s: float) -> None:
        """Until they are woken, the engines of these layers get just one frame, at that time."""
        for slot in self._slots:
            if slot.layers and slot.layers.issubset(layers):
                slot.rests_until_s = until_s

    def end_rest(self) -> None:
        """Resting engines get their one frame at once."""
        for slot in self._slots:
            if slot.rests_until_s not in (None, math.inf):
                slot.rests_until_s = -math.inf

    def wake(self) -> None:
        for slot in self._slots:
            slot.rests_until_s = None

    def lacking(self, layer: str, model: str) -> HinterError:
        """Gives the error for a layer that was asked of `model`, but is not there."""
        given = ", ".join(sorted(self.own_layers))
        similar = difflib.get_close_matches(layer, self.classes) or self.classes[:SHOWN_CLASSES]
        classes = f". Its other classes include: {', '.join(similar)}" if similar else ""
        return HinterError(f"The model {model} gives no {layer} layer, only: {given}{classes}")

    def add(self, engine: Engine, unhurried: bool = False) -> None:
        """Runs one more engine from the next frame on. Its layers win over the others'.

        It stays the caller's to close. Make it with this one's `threaded` and `on_result`.
        The picture never waits for one that is `unhurried`.
        """
        place = max((slot.place for slot in self._slots), default=-1) + 1
        self._slots.append(EngineSlot(engine, place, unhurried=unhurried))
        self._assign_layers()

    def remove(self, engine: Engine) -> None:
        for slot in [slot for slot in self._distillers if slot.engine is engine]:
            self._distillers.pop(slot).close(wait=False)
        self._slots = [slot for slot in self._slots if slot.engine is not engine]
        self._assign_layers()

    def find_classes(self, names: Collection[str]) -> None:
        """Makes a layer of each of these that is a class of a model. The last such model wins."""
        left = set(names)
        for slot in self._slots:
            left -= set(slot.engine.layers)
        for slot in reversed(self._slots):
            found = set() if slot.on_boxes or slot.on_demand else left & set(slot.engine.classes)
            left -= found
            if found != slot.engine.found_classes:
                slot.engine.find_classes(found)
                slot.last_image = slot.last_submitted = None  # so a paused frame is run again
        self._assign_layers()

    def slow_down(self, slow_s: float) -> None:
        """As with `lag`, an epoch's first result is not held up."""
        self._slow_s = slow_s
        for slot in self._slots:
            slot.engine.slow_s = 0.0 if slot.reached is None else slow_s

    def want(self, layers: Collection[str], only_outlines: bool = False) -> None:
        """Masks that only give depth its outlines need not be waited for, nor made so often."""
        self._wanted = set(layers)
        self._only_outlines = only_outlines and self.threaded
        for slot in self._slots:
            slot.rests_until_serial = 0  # It may have a new prompt.

    def restart(self) -> None:
        for slot in self._slots:
            slot.restart()
        for distiller in self._distillers.values():
            distiller.restart()

    def exchange(self, newest: FrameId) -> Iterator[Collected]:
        """Collects what is done, and hands the newest work to each engine that is free."""
        self._load_on_demand()
        failures = []
        for slot in self._active():
            try:
                yield from self._exchange_with(slot, newest)
            except ModelError as failure:  # Its student goes on, as do the other models.
                failures.append(failure)
            distiller = self._distiller_of(slot)
            for late in distiller.exchange(newest, slot.working_on, self._taught(slot), self.every):
                yield late, ()
        if failures:
            raise failures[0]

    def close(self) -> None:
        for distiller in self._distillers.values():
            distiller.close()
        for engine in self.engines:
            engine.close()
        for model in self._on_demand:
            model.close()

    def _exchange_with(self, slot: EngineSlot, newest: FrameId) -> Iterator[Collected]:
        yield from self._collect(slot, newest)
        if slot.working_on:
            return
        if not slot.on_boxes:
            self._offer(slot, newest)
        elif not slot.next_job:
            slot.reached = self._slots[0].reached
        if slot.next_job:
            self._submit(slot)
            yield from self._collect(slot, newest)

    def _distiller_of(self, slot: EngineSlot) -> Distiller:
        if slot not in self._distillers:
            self._distillers[slot] = Distiller(self.threaded, self.lag, self.on_result)
        return self._distillers[slot]

    def _taught(self, slot: EngineSlot) -> set[str]:
        """Gives the layers for a student, should this engine be slow.

        A student is no quicker than `fast` itself, unless that only plays a slow model.
        """
        is_quickest = slot.engine.is_default and not (self.lag or self._slow_s)
        if not self.teaches or is_quickest or slot.on_demand:
            return set()
        return {name for name in slot.layers & self._wanted if self.specs[name].is_mask}

    def _assign_layers(self) -> None:
        """The last engine to give a layer wins, but a real mask beats a rough shape."""
        named = [slot for slot in self._slots if not slot.on_demand]
        givers = {name: slot for slot in named for name in slot.engine.rough_layers}
        for slot in named:
            given = {*slot.engine.layers, *slot.engine.found_classes}
            givers |= dict.fromkeys(given - slot.engine.rough_layers, slot)
        for slot in named:
            slot.layers = {name for name, giver in givers.items() if giver is slot}
        self.named_layers = set(givers)
        self.specs = {name: slot.engine.specs[name] for name, slot in givers.items()}

    def _active(self) -> list[EngineSlot]:
        """One that is loaded on demand rests once it has handed in its last frame."""

        def is_active(slot: EngineSlot) -> bool:
            if slot.on_demand:
                return bool(slot.working_on or slot.layers & self._wanted)
            return bool(slot.layers) or slot.engine.finds_instances

        return list(filter(is_active, self._slots))

    def _load_on_demand(self) -> None:
        for model in [one for one in self._not_loaded if one.layers & self._wanted]:
            try:
                engine = model.engine(self.threaded, self.on_result)
            except Exception:
                self._not_loaded.remove(model)
                self._on_demand.remove(model)
                raise
            if engine:
                self._not_loaded.remove(model)
                self._slots.append(self._slot_on_demand(model, engine))

    def _slot_on_demand(self, model: OnDemandModel, engine: Engine) -> EngineSlot:
        unhurried = self.threaded and DEPTH in model.layers
        place = len(self.engines)
        return EngineSlot(engine, place, model.layers, on_demand=True, unhurried=unhurried)

    def _frames_per_result(self, slot: EngineSlot) -> int:
        if slot.unhurried:
            return DEPTH_EVERY
        if self.skips_frames and slot.engine.is_default:
            return SLOW_OUTLINES_EVERY
        return OUTLINES_EVERY if self._only_outlines else 1

    def _holds_up_frames(self, slot: EngineSlot) -> bool:
        return slot.rests_until_s is None and self._frames_per_result(slot) == 1

    def _offer(self, slot: EngineSlot, newest: FrameId) -> None:
        every = max(self.lag, self.every, self._frames_per_result(slot))
        if newest.frame.image is slot.last_image:  # a photo is segmented once
            slot.reached = newest.serial
        elif slot.rests_until_s is not None:
            if newest.frame.time_s >= slot.rests_until_s:
                slot.rests_until_s = math.inf
                slot.next_job = newest, None
        elif self.skips_frames and newest.serial < slot.rests_until_serial:
            return
        elif slot.last_submitted is None or newest.serial >= slot.last_submitted + every:
            slot.next_job = newest, None

    def _submit(self, slot: EngineSlot) -> None:
        assert slot.next_job
        frame_id, boxes = slot.next_job
        slot.next_job = None
        slot.working_on = frame_id
        slot.last_submitted = frame_id.serial
        slot.last_image = frame_id.frame.image
        self.slow_down(self._slow_s)
        started_s = time.thread_time()
        slot.engine.submit(frame_id.frame, boxes)
        self.submit_cpu_s += time.thread_time() - started_s

    def _collect(self, slot: EngineSlot, newest: FrameId) -> Iterator[Collected]:
        if not (frame_id := slot.working_on):
            return
        serial, frame = frame_id
        if slot.reached is not None and newest.serial < serial + self.lag:
            return
        try:
            while (result := slot.engine.get_result()) and result.frame is not frame:
                pass  # of an earlier epoch
        except Exception as error:  # whatever it was, the next frame may go well
            slot.working_on = None
            slot.reached = serial
            raise ModelError(as_hinter_error(error), frame) from error
        if not result:
            return
        slot.working_on = None
        slot.reached = serial
        if slot.unhurried and not slot.on_demand:
            slot.rests_until_serial = newest.serial + TEACHER_REST_FRAMES
        if slot.place == 0:
            for follower in (one for one in self._slots if one.on_boxes):
                follower.next_job = frame_id, result.instances
        late = LateResult(
            serial=serial,
            captured_s=frame.captured_s,
            layers={name: layer for name, layer in result.layers.items() if name in slot.layers},
            finder=slot.place if slot.engine.finds_instances else None,
            instances=result.instances,
            image=frame.image,
        )
        yield self._distiller_of(slot).receive(late, frame_id, newest), result.spans


def _started(
    settings: ModelSettings, threaded: bool, on_result: Callable[[], object]
) -> list[Engine]:
    """Gives an engine for each named model. If one fails, those before it are closed."""
    engines: list[Engine] = []
    modes = settings.mode.split(",")
    try:
        for name in settings.names:
            mode = modes[-1] if engines else modes[0]
            engine = Engine(
                name,
                backend=settings.backend,
                device=settings.device,
                threaded=threaded and mode == "async",
                on_result=on_result,
            )
            engines.append(engine)
        if settings.on_boxes and engines[1:] and not engines[0].finds_instances:
            raise HinterError(
                f"model.on_boxes needs a first model that finds boxes, not {settings.names[0]}"
            )
    except HinterError:
        for engine in engines:
            engine.close()
        raise
    return engines
