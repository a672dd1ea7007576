"""A model's findings, as the analyzer takes them."""

from typing import NamedTuple

import numpy as np

from hinter.core.instance import Instance, Layer


class LateResult(NamedTuple):
    """They are for the frame of that serial, which may be long past."""

    serial: int
    captured_s: float
    layers: dict[str, Layer]
    finder: int | None = None  # the model's place in the list, if it looks for instances
    instances: tuple[Instance, ...] = ()
    image: np.ndarray | None = None  # that frame's
    # Of a slow model: the layers for which its student's masks are shown in place of these.
    superseded: frozenset[str] = frozenset()
    taught_at: int | None = None  # of a student: the serial of the teacher's result behind it
