"""The submit-and-collect engine. Its worker thread resizes, infers and decodes."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.instance import Instance
from hinter.inference.catalogue import DEFAULT_MODEL, bundled_depth
from hinter.inference.decoders import ROUGH, WITH_INSTANCES
from hinter.inference.loading import load_model
from hinter.inference.model import Model
from hinter.inference.result import Result

MAX_WAITING = 4
Boxes = Sequence[Instance] | None


class Engine:
    """Runs one model on frames. Results come in order, and each names its frame.

    `model` is a model's name, a manifest, or a model file. With `threaded` off, or a backend that
    cannot run on a thread, `submit` does the work itself; nothing else differs for the caller.
    A busy engine keeps only the newest frame, and the last few results that nobody collected.
    With `keep_all` it drops nothing, and `submit` waits while several frames are queued.
    With `depth`, a bundled model runs its depth network too.
    `on_result` is called, on the thread that did the work, when there is something to collect.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        backend: str = "auto",
        device: str = "auto",
        threaded: bool = True,
        keep_all: bool = False,
        depth: bool = False,
        on_result: Callable[[], object] = lambda: None,
    ) -> None:
        self._model = load_model(model, backend, device)
        self._depth: Model | None = None
        if depth and "depth" not in self._model.layers:
            if not (manifest := bundled_depth(model)):
                raise HinterError(f"The model {self._model.name} gives no depth")
            self._depth = load_model(manifest, backend, device)
        self.name = self._model.name
        self.layers = self._model.layers + (self._depth.layers if self._depth else ())
        self.specs = self._model.manifest.specs
        self.backend, self.device = self._model.backend, self._model.device
        decoders = {name: o.decoder for name, o in self._model.manifest.layers.items()}
        self.rough_layers = {str(name) for name, decoder in decoders.items() if decoder in ROUGH}
        self.finds_instances = any(decoder in WITH_INSTANCES for decoder in decoders.values())
        self.slow_s = 0.0  # each frame takes at least this long, to imitate a slow model
        self._keep_all = keep_all
        self._on_result = on_result
        self._changed = threading.Condition()
        self._waiting: deque[tuple[Frame, Boxes]] = deque(maxlen=None if keep_all else 1)
        self._done: deque[Result | Exception] = deque(maxlen=None if keep_all else MAX_WAITING)
        self._busy = self._closed = False
        self._epoch = 0
        self._worker = None
        if threaded and self._model.network.can_async:
            self._worker = threading.Thread(target=self._work, name="inference", daemon=True)
            self._worker.start()

    def submit(self, frame: Frame, boxes: Boxes = None) -> None:
        """With `boxes`, the model runs on each one's crop, and the result covers the frame."""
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
        with self._changed:
            self._changed.wait_for(
                lambda: self._done or self._closed or not (self._busy or self._waiting), timeout_s
            )
            outcome = self._done.popleft() if self._done else None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._model.stop()
        if self._worker:
            self._worker.join(timeout=2)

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
                job, self._busy = self._waiting.popleft(), True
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
            while (left_s := started_s + self.slow_s - time.perf_counter()) > 0:
                if self._closed or self._outdated(frame):
                    break
                self._changed.wait(left_s)
            if not self._outdated(frame):
                self._done.append(outcome)
            self._busy = False
            self._changed.notify_all()
        self._on_result()

    def _outdated(self, frame: Frame) -> bool:
        return frame.epoch != self._epoch and not self._keep_all
