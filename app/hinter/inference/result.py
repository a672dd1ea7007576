"""What a model found in one frame."""

from collections.abc import Mapping
from dataclasses import dataclass

from hinter.core.frame import Frame
from hinter.core.instance import Instance, Layer
from hinter.core.trace import TraceSpan


@dataclass(frozen=True, eq=False)
class Result:
    """A model's layers by name, the things it found, and the very frame that it was given."""

    frame: Frame
    model: str
    layers: Mapping[str, Layer]
    instances: tuple[Instance, ...] = ()
    spans: tuple[TraceSpan, ...] = ()  # how long each stage took
