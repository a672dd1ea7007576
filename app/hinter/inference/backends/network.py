"""What a backend provides. Its module has `version()`, `load(file, device)` and `profile`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

Feeds = Mapping[str, np.ndarray]


class Port(NamedTuple):
    name: str
    shape: tuple[int | None, ...]  # None where the size is free
    dtype: np.dtype


@dataclass(frozen=True)
class Network:
    """A loaded model file. `run` gives the outputs in order, as arrays that it keeps no hold of."""

    inputs: Sequence[Port]
    outputs: Sequence[str]
    run: Callable[[Feeds], Sequence[np.ndarray]]
    metadata: Mapping[str, str] = field(default_factory=dict)
    can_async: bool = True
    stop: Callable[[], None] = lambda: None  # from another thread, for good, if the runtime can


class Step(NamedTuple):
    """One layer of a network, as its runtime executes it."""

    name: str
    kind: str
    ms: float
