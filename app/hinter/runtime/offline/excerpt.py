"""The part of a source that an export writes, and the frames that must be looked at for it."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.sources.source import Source

RUN_UP_S = 10.0  # by when masks, heads and a following crop have forgotten how they began
EARLY_S = 1e-6
T = TypeVar("T")


class Excerpt:
    """The frames with from ≤ t < to, and of those at most `limit`."""

    def __init__(
        self, source: Source, from_s: float, to_s: float | None, limit: int | None
    ) -> None:
        if not (math.isfinite(from_s) and (to_s is None or from_s < to_s < math.inf)):
            raise HinterError("Bad --from or --to: they are seconds, and --to must be the later")
        if source.live and not (limit or to_s):
            raise HinterError(f"{source.name} never ends: say how much to take with --frames N")
        self._source, self._from_s, self._to_s = source, from_s, to_s or math.inf
        self._limit = limit or (1 if source.still and not to_s else None)
        if source.duration_s and from_s > source.duration_s:
            raise self._nothing_there()

    @property
    def count(self) -> int | None:
        """If it is known."""
        source = self._source
        length_s = min(source.duration_s or math.inf, self._to_s) - self._from_s
        frames = source.count if length_s == source.duration_s else None
        frames = frames or (round(length_s * source.rate_hz) if length_s < math.inf else None)
        return min(filter(None, (self._limit, frames)), default=None)

    def needed(self, first: FrameState, later: Iterator[Frame]) -> Iterator[Frame]:
        """After the first. Where the world is depends on every frame, so those are not skipped."""
        source, start_s = self._source, self._from_s - RUN_UP_S
        is_tracked = "world" in first.scene.anchors and not source.still
        if start_s > RUN_UP_S and not (is_tracked or source.live):
            later = source.frames(start_s)
        taken = int(self._holds(first.frame))
        while taken != self._limit and (frame := next(later, None)):
            if frame.time_s + EARLY_S >= self._to_s:
                return
            taken += self._holds(frame)
            yield frame

    def among(self, items: Iterable[T], frame_of: Callable[[T], Frame]) -> Iterator[T]:
        inside = (item for item in items if self._holds(frame_of(item)))
        if (first := next(inside, None)) is None:
            raise self._nothing_there()
        yield from itertools.chain([first], inside)

    def _holds(self, frame: Frame) -> bool:
        return self._from_s <= frame.time_s + EARLY_S < self._to_s

    def _nothing_there(self) -> HinterError:
        length = f", which lasts {s:.2f} s" if (s := self._source.duration_s) else ""
        return HinterError(f"No frame lies between --from and --to in {self._source.name}{length}")
