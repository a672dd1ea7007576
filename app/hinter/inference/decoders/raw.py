"""What a decoder is given, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hinter.core.frame import Frame
from hinter.core.instance import Box, Instance, Layer
from hinter.inference.manifest import Output


class Decoded(NamedTuple):
    layer: Layer
    instances: tuple[Instance, ...] = ()


class MisfitError(Exception):
    """The message goes on from "The model X"."""


@dataclass
class Raw:
    """One run's outputs. `size` is the input's, and `box` is where the frame lay in it."""

    outputs: Sequence[np.ndarray]
    names: Sequence[str]
    size: tuple[int, int]
    box: Box
    frame: Frame
    shared: dict[Any, Any] = field(default_factory=dict)  # work that serves several layers

    def array(self, which: int | str) -> np.ndarray:
        if which not in (*self.names, *range(len(self.outputs))):
            raise MisfitError(f"has no output {which}, which its manifest names")
        index = self.names.index(which) if isinstance(which, str) else which
        if index not in self.shared:
            array = np.asarray(self.outputs[index])
            if array.dtype.kind == "f":
                array = array.astype(np.float32, copy=False)
                if not np.isfinite(array).all():
                    raise MisfitError("gives NaN or infinite values")
            self.shared[index] = array
        return self.shared[index]

    def planes(self, wanted: Output) -> np.ndarray:
        """Classes × rows × columns."""
        array = self.array(wanted.output).astype(np.float32, copy=False)
        planes = array[None] if array.ndim == 2 else array
        if array.ndim == 4:
            planes = array[0] if wanted.layout == "nchw" else array[0].transpose(2, 0, 1)
        if planes.ndim != 3 or max(wanted.channels) >= len(planes) or not planes.size:
            raise misfit(
                array, f"channel {max(wanted.channels)} of a picture in {wanted.layout} layout"
            )
        return planes

    def in_frame(self, points: np.ndarray) -> np.ndarray:
        """From the input's pixels to fractions of the frame."""
        first, last = np.reshape(self.box, (2, 2))
        return (points / self.size - first) / (last - first)


def misfit(array: np.ndarray, read: str) -> MisfitError:
    return MisfitError(f"gives an array of shape {array.shape}, but its manifest reads {read}")
