"""What passes over a whole file have found for one frame. It overrules the live analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hinter.analysis.layers.mask import Mask


@dataclass(frozen=True, eq=False)
class StoredFrame:
    mattes: Mapping[str, Mask] = field(default_factory=dict)  # by layer, each at its own size
    pending: tuple[str, ...] = ()  # the titles of the passes that have yet to reach this frame


NOTHING_STORED = StoredFrame()
