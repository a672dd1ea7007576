"""The submit-and-collect engine. Its worker thread resizes, infers and decodes."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.instance import Instance
from hinter.core.layers import DEPTH, LAYERS, PERSON, LayerSpec
from hinter.core.threads import let_end
from hinter.inference import deadline
from hinter.inference.catalogue import DEFAULT_MODEL, bundled_depth
from hinter.inference.decoders import ROUGH, WITH_INSTANCES
from hinter.inference.function_model import FunctionModel, ModelFunction
from hinter.inference.loading import load_model
from hinter.inference.model import LoadedModel
from hinter.inference.result import Result

MAX_WAITING = 4
A_CLASS = LayerSpec(hides_by_default=False)
Boxes = Sequence[Instance] | None


class Engine:
    """Runs one model on frames. Results come in order, and each names its frame.

    `model` is a model's name, a manifest, a model file, or a function from an RGB array to the
    confidences of `layers`. With `threaded` off, or a backend that cannot run on a thread,
    `submit` does the work itself; nothing else differs for the caller.
    A busy engine keeps only the newest frame, and the last few results that nobody collected.
    With `keep_all` it drops nothing, and `submit` waits while several frames are queued.
    With `depth`, a bundled model runs its depth network too.
    `on_result` is called, on the thread that did the work, when there is something to collect.
    A function on the worker counts as hung after `hung_after_s`, or else by its earlier calls.
    """

    def __init__(
        self,
        model: str | Path | ModelFunction = DEFAULT_MODEL,
        *,
        layers: Collection[str] = (),
        backend: str = "auto",
        device: str = "auto",
        threaded: bool = True,
        keep_all: bool = False,
        depth: bool = False,
        on_result: Callable[[], object] = lambda: None,
        hung_after_s: float | None = None,
    ) -> None:
        if hung_after_s is not None and not (callable(model) and threaded and hung_after_s > 0):
            raise HinterError("hung_after_s must be above 0, and needs a function on a thread")
        self._model: LoadedModel | FunctionModel
        self._depth: LoadedModel | None = None
        self.classes: tuple[str, ...] = ()  # those that are not layers until they are asked for
        self.found_classes: set[str] = set()
        decoders: dict[str, str] = {}
        if callable(model):
            self._model = FunctionModel(model, [layers] if isinstance(layers, str) else layers)
            self.specs = {name: LAYERS.spec(name) for name in self._model.layers}
            self.backend = "python"
            self.device = "cpu"
            self.is_default = False
            can_async = True
        else:
            self._model = loaded = _loaded(model, backend, device)
            self.classes = tuple(loaded.classes)
            self.specs = dict.fromkeys(self.classes, A_CLASS) | loaded.manifest.specs
            self.specs |= {name: LAYERS[name] for name in self.classes if name in LAYERS}
            self.backend = loaded.backend
            self.device = loaded.device
            self.is_default = loaded.manifest.file == resources.MODELS / f"{DEFAULT_MODEL}.onnx"
            outputs = loaded.manifest.layers
            decoders = {name: output.decoder for name, output in outputs.items()}
            can_async = loaded.network.can_async
        self.name = self._model.name
        if depth and DEPTH not in self._model.layers:
            if not (manifest := bundled_depth(str(model))):
                raise HinterError(f"The model {self.name} gives no depth")
            self._depth = load_model(manifest, backend, device)
        self.layers = self._model.layers + (self._depth.layers if self._depth else ())
        self.rough_layers = {name for name, decoder in decoders.items() if decoder in ROUGH}
        self.finds_instances = decoders.get(PERSON) in WITH_INSTANCES
        self.slow_s = 0.0  # each frame takes at least this long, to imitate a slow model
        self._keep_all = keep_all
        self._on_result = on_result
        self._changed = threading.Condition()
        self._waiting: deque[tuple[Frame, Boxes]] = deque(maxlen=None if keep_all else 1)
        self._done: deque[Result | Exception] = deque(maxlen=None if keep_all else MAX_WAITING)
        self._busy = self._closed = False
        self._epoch = 0
        self._hung_after_s = hung_after_s
        self._slowest_s: float | None = None
        self._hangs_at_s: float | None = None  # while a function is at work on the worker
        self._worker = None
        if threaded and can_async:
            self._worker = threading.Thread(target=self._work, name="inference", daemon=True)
            self._worker.start()

    def submit(self, frame: Frame, boxes: Boxes = None) -> None:
        """With `boxes`, the model runs on each one's crop, and the result covers the frame."""
        if not isinstance(frame, Frame):
            raise HinterError(
                f"submit takes a Frame, not {type(frame).__name__}: pass Frame(rgb), "
                "where rgb is a height × width × 3 array of uint8"
            )
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) < MAX_WAITING or self._closed)
            if self._closed:
                raise HinterError(f"The engine for {self.name} is closed")
            self._epoch = frame.epoch
            if self._worker:
                self._waiting.append((frame, boxes))
                self._changed.notify_all()
                return
        self._process(frame, boxes)

    def get_result(self, timeout_s: float | None = 0.0) -> Result | None:
        """The oldest result not yet collected, or None. Raises what the model raised.

        It waits up to `timeout_s` (None: without limit), but only while work is under way.
        """
        until_s = time.monotonic() + (math.inf if timeout_s is None else timeout_s)
        with self._changed:
            while not (self._done or self._closed) and (self._busy or self._waiting):
                self._check_for_hang()
                if (left_s := until_s - time.monotonic()) <= 0:
                    break
                self._changed.wait(min(left_s, deadline.POLL_S))
            outcome = self._done.popleft() if self._done else None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def find_classes(self, names: Collection[str]) -> None:
        """From the next frame on, results have a layer for each of these `classes` too."""
        if unknown := set(names) - set(self.classes):
            raise HinterError(f"The model {self.name} has no other class named {min(unknown)}")
        self.found_classes = set(names)
        if isinstance(self._model, LoadedModel):
            self._model.find_classes(names)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        if isinstance(self._model, LoadedModel):
            self._model.stop()
        if self._worker:
            let_end(self._worker, 2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                job = self._waiting.popleft()
                self._busy = True
                if isinstance(self._model, FunctionModel):  # a network has a `Deadline`
                    self._hangs_at_s = time.monotonic() + self._time_limit_s()
                self._changed.notify_all()
            self._process(*job)

    def _process(self, frame: Frame, boxes: Boxes) -> None:
        started_s = time.perf_counter()
        outcome: Result | Exception
        try:
            outcome = self._model(frame, boxes)
            if self._depth:
                more = self._depth(frame, boxes)
                layers = {**outcome.layers, **more.layers}
                outcome = replace(outcome, layers=layers, spans=outcome.spans + more.spans)
        except Exception as error:
            outcome = error
        with self._changed:
            self._hangs_at_s = None
            self._slowest_s = max(self._slowest_s or 0, time.perf_counter() - started_s)
            while (left_s := started_s + self.slow_s - time.perf_counter()) > 0:
                if self._closed or self._outdated(frame):
                    break
                self._changed.wait(left_s)
            if not self._outdated(frame):
                self._done.append(outcome)
            self._busy = False
            self._changed.notify_all()
        self._on_result()

    def _time_limit_s(self) -> float:
        return self._hung_after_s or deadline.time_limit_s(self._slowest_s)

    def _check_for_hang(self) -> None:
        """Python cannot stop a function. So this is said once, and its result may yet come."""
        if self._hangs_at_s is not None and time.monotonic() > self._hangs_at_s:
            self._hangs_at_s = None
            limit_s = self._time_limit_s()
            raise HinterError(f"The function {self.name} gave no result in {limit_s:.3g} s")

    def _outdated(self, frame: Frame) -> bool:
        return frame.epoch != self._epoch and not self._keep_all


def _loaded(model: object, backend: str, device: str) -> LoadedModel:
    if not isinstance(model, str | Path):
        raise HinterError(
            f"A model is a name, a file's path or a function, not {type(model).__name__}"
        )
    return load_model(model, backend, device)
