"""The part of a source that a command writes, and the frames that must be looked at for it."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from hinter.clip.run_up import run_up_start_s
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.scene.settings import Settings
from hinter.sources.opening import open_source
from hinter.sources.source import Source

EARLY_S = 1e-6
T = TypeVar("T")


class Excerpt:
    """The frames with from ≤ t < to, and of those at most `frames`."""

    def __init__(
        self,
        source: Source,
        settings: Settings,
        from_s: float = 0.0,
        to_s: float | None = None,
        frames: int | None = None,
    ) -> None:
        if not (math.isfinite(from_s) and (to_s is None or from_s < to_s < math.inf)):
            raise HinterError("Bad --from or --to: they are seconds, and --to must be the later")
        if source.live and not (frames or to_s):
            raise HinterError(f"{source.name} never ends: say how much to take with --frames N")
        self.source = source
        self.from_s = from_s
        self._settings = settings
        self._to_s = to_s or math.inf
        self._limit = frames or (1 if source.still and not to_s else None)
        if source.duration_s and from_s > source.duration_s:
            raise self._nothing_there()

    @property
    def count(self) -> int | None:
        """How many frames it has, if that is known."""
        source = self.source
        length_s = min(source.duration_s or math.inf, self._to_s) - self.from_s
        frames = source.count if length_s == source.duration_s else None
        frames = frames or (round(length_s * source.rate_hz) if length_s < math.inf else None)
        return min(filter(None, (self._limit, frames)), default=None)

    @property
    def start_s(self) -> float:
        """Where playing begins."""
        return 0.0 if self.source.live else run_up_start_s(self.from_s)

    @cached_property
    def end_s(self) -> float:
        """A time just after its last frame. A file's rate may vary, so its frames are counted."""
        if not (self._limit and self.source.duration_s):
            return self._to_s
        with open_source(self._settings.source) as source:
            inside = filter(self._holds, source.frames(self.from_s))
            times_s = [frame.time_s for frame in itertools.islice(inside, self._limit)]
        return max(times_s, default=self.from_s) + 0.001

    def needed(
        self, first: Frame, later: Iterator[Frame], source: Source | None = None
    ) -> Iterator[Frame]:
        """Gives the frames to play after the first. `source` is the same one, opened again."""
        if self.start_s:
            later = (source or self.source).frames(self.start_s)
        taken = int(self._holds(first))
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
        return self.from_s <= frame.time_s + EARLY_S < self._to_s

    def _nothing_there(self) -> HinterError:
        length = f", which lasts {s:.2f} s" if (s := self.source.duration_s) else ""
        return HinterError(f"No frame lies between --from and --to in {self.source.name}{length}")
