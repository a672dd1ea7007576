"""A plain Python function as a model: PyTorch, a server, or anything else."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.instance import Instance, Layer
from hinter.core.layers import DEPTH
from hinter.core.trace import TraceSpan
from hinter.inference.result import Result

ModelFunction = Callable[[np.ndarray], Any]
OVERSHOOT = 0.25  # beyond 0 and 1, as bicubic resizing gives; more than that is not a confidence
MIN_DISTANCE_M, MAX_DISTANCE_M = 0.01, 1e6


class FunctionModel:
    """The function takes an RGB array, and gives arrays of any size by layer."""

    def __init__(self, function: ModelFunction, layers: Collection[str]) -> None:
        self.name: str = getattr(function, "__name__", type(function).__name__)
        if not layers:
            raise HinterError(
                f'Say which layers the function {self.name} gives, as in layers=["car"]'
            )
        self.layers = tuple(layers)
        self._function = function

    def __call__(self, frame: Frame, boxes: Sequence[Instance] | None = None) -> Result:
        if boxes is not None:
            raise HinterError(f"The function {self.name} takes whole frames, not boxes")
        started_s = time.perf_counter()
        try:
            given = self._function(frame.image.copy())  # which it is free to write into
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise HinterError(f"The function {self.name} raised {cause}") from error
        span = TraceSpan("inference", started_s, time.perf_counter() - started_s, self.name)
        arrays = self._by_layer(given)
        layers = {name: self._layer(name, arrays[name]) for name in self.layers}
        return Result(frame, self.name, layers, spans=(span,))

    def _by_layer(self, given: Any) -> Mapping[str, Any]:
        if hasattr(given, "shape") and len(self.layers) == 1:
            return {self.layers[0]: given}
        if not isinstance(given, Mapping):
            raise HinterError(
                f"The function {self.name} returned {type(given).__name__}, but must return "
                f'arrays by layer, as in {{"{self.layers[0]}": confidence}}'
            )
        if missing := [name for name in self.layers if name not in given]:
            others = ", ".join(map(str, given)) or "none"
            raise HinterError(
                f"The function {self.name} gave no {missing[0]} layer, only: {others}"
            )
        return given

    def _layer(self, name: str, given: Any) -> Layer:
        what = f"The function {self.name} gave its {name} layer"
        try:
            values = np.asarray(given).astype(np.float32, order="C")
        except (TypeError, ValueError, RuntimeError) as error:
            raise HinterError(f"{what} as something that is not an array: {error}") from error
        plane = values.squeeze() if values.ndim > 2 else values
        if plane.ndim != 2 or not plane.size:
            raise HinterError(f"{what} in the shape {values.shape}, but it must be height × width")
        if np.isnan(plane).any():
            raise HinterError(f"{what} with NaN in it")
        if name == DEPTH:
            return Layer(np.ones_like(plane), distance_m=plane.clip(MIN_DISTANCE_M, MAX_DISTANCE_M))
        if plane.min() < -OVERSHOOT or plane.max() > 1 + OVERSHOOT:
            raise HinterError(
                f"{what} from {plane.min():.3g} to {plane.max():.3g}, but a confidence runs from "
                "0 to 1: take the sigmoid of logits, or divide bytes by 255"
            )
        return Layer(plane.clip(0, 1))
