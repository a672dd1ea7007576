"""A file's analysis, read by time, and the passes that write it a stretch at a time."""

import itertools
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.clip.store import key_of, open_store
from hinter.clip.stretch import FORMAT, SAME_TIME_S, Stretch, StretchWriter
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.progress import Progress
from hinter.scene.settings import SourceSettings
from hinter.sources.folder import frame_files
from hinter.sources.opening import open_source, path_of
from hinter.sources.source import Source

SPARE_STRETCHES = 8  # that stay in memory, compressed, besides one for each pass
# The source's settings that do not change its pictures.
SAME_PICTURES = {"name", "mirror", "loop", "camera_size", "camera_fps", "verify_certificate"}
CLOCK_SLACK_S = 2.0  # by which a file system may round a file's time


@dataclass(frozen=True)
class Pass(ABC):
    """One kind of work on a file. Its fields are all that it is told, such as its prompts.

    It is sent to a child process, and the `repr` of its fields is part of its key.
    """

    title: ClassVar[str]  # what the user is told while it runs
    version: ClassVar[int] = 1  # raise it when the same fields would give another result
    stretch_s: ClassVar[float] = 2.0
    reach_s: ClassVar[float] = 0.0  # how far beyond a stretch it reads the passes that it needs
    at_playhead_only: ClassVar[bool] = (
        False  # It is too slow for the window to run on a whole file.
    )

    @abstractmethod
    def run(self, work: "Work") -> None:
        """Writes every stretch that `work.missing` gives, and any others that it must."""

    def weights(self) -> Iterable[Path]:
        """Returns the files whose content its result depends on."""
        return ()

    def needs(self) -> Sequence["Pass"]:
        """Returns the passes that it reads. They run first, where it will read them."""
        return ()

    def stand_in(self) -> "Pass | None":
        """Returns a pass to show where this one has no stretch yet, such as an earlier prompt's."""
        return None

    def read(self, clip: "ClipAnalysis", time_s: float, frame: StoredFrame) -> StoredFrame | None:
        """Returns `frame` with what this pass found for it, or None if that is not there yet."""
        if not (stretch := clip.stretch(self, clip.number_at(self, time_s))):
            return None
        return replace(frame, mattes={**frame.mattes, **stretch.mattes_at(time_s)})


class ClipAnalysis:
    """What some passes have found in one file, photo or folder of frames.

    Making one hashes the file and the passes' weights, which may take seconds the first time.
    `settings` are those that the source was opened with, unless it had the defaults.
    """

    def __init__(
        self, source: Source, passes: Iterable[Pass], settings: SourceSettings | None = None
    ) -> None:
        self.passes = tuple(passes)
        self._settings = settings or SourceSettings(name=source.name)
        self.store = open_store()
        self._duration_s = source.duration_s
        self._content = key_of(
            self._digests_of(self._settings.name),
            self._settings.model_dump(exclude=SAME_PICTURES),
            source.tags.fov_deg,
        )
        self._keys: dict[Pass, str] = {}
        self._open: dict[str, Stretch] = {}
        for one in self.passes:
            self._key(one, 0)

    def __getstate__(self) -> dict[str, object]:
        """A child process opens its own stretches."""
        return vars(self) | {"_open": {}, "_keys": dict(self._keys)}

    def at(self, time_s: float) -> StoredFrame:
        """Later passes overrule earlier ones."""
        frame = NOTHING_STORED
        for one in self.passes:
            found = one.read(self, time_s, frame)
            if not found:
                frame = replace(frame, pending=(*frame.pending, one.title))
            stand_in: Pass | None = one
            while not found and stand_in and (stand_in := stand_in.stand_in()):
                found = stand_in.read(self, time_s, frame)
            frame = found or frame
        return frame

    def stretch(self, one: Pass, number: int) -> Stretch | None:
        """Returns a stretch of any pass over this file, or None if it is not in the store."""
        key = self._key(one, number)
        stretch = self._open.pop(key, None) or self.store.read(key)
        if stretch:
            self._open[key] = stretch
            if len(self._open) > len(self.passes) + SPARE_STRETCHES:
                del self._open[next(iter(self._open))]
        return stretch

    def has(self, one: Pass, number: int) -> bool:
        return self.store.has(self._key(one, number))

    def count(self, one: Pass) -> int:
        """Returns how many stretches a pass has. A source of unknown length is one stretch."""
        return max(round((self._duration_s or 0) / one.stretch_s), 1)

    def number_at(self, one: Pass, time_s: float) -> int:
        return int(min(max(time_s + SAME_TIME_S, 0) / one.stretch_s, self.count(one) - 1))

    def span_s(self, one: Pass, number: int) -> tuple[float, float]:
        """Returns when a stretch starts and ends. The last takes all that is left."""
        is_last = number == self.count(one) - 1
        return number * one.stretch_s, math.inf if is_last else (number + 1) * one.stretch_s

    def done_s(self, one: Pass, among: range | None = None) -> list[tuple[float, float]]:
        """Returns the spans of time that a pass has written, for a timeline to show."""
        spans_s = []
        among = among or range(self.count(one))
        for has, run in itertools.groupby(among, lambda number: self.has(one, number)):
            if has:
                numbers = list(run)
                end_s = min(self.span_s(one, numbers[-1])[1], self._duration_s or math.inf)
                spans_s.append((numbers[0] * one.stretch_s, end_s))
        return spans_s

    def complete(
        self,
        progress: Progress,
        passes: Iterable[Pass] | None = None,
        from_s: float = 0.0,
        to_s: float = math.inf,
        playhead_s: Callable[[], float] = lambda: 0.0,
    ) -> None:
        """Runs its passes, or those given, where they lack a sound stretch of from ≤ t < to."""
        started_s = time.time() - CLOCK_SLACK_S

        def complete(one: Pass, from_s: float, to_s: float) -> None:
            first = self.number_at(one, from_s)
            last = max(self.number_at(one, to_s - 2 * SAME_TIME_S), first)
            wanted = range(first, last + 1)
            # Reading a stretch checks it, and marks it as used.
            if not [number for number in wanted if not self.store.read(self._key(one, number))]:
                return
            start_s = self.span_s(one, first)[0] - one.reach_s
            for other in one.needs():
                complete(other, start_s, self.span_s(one, last)[1] + one.reach_s)
            with self.open_source() as source:
                one.run(Work(self, one, source, wanted, progress, playhead_s))
            self.store.trim(spared_since_s=started_s)
            if not all(self.has(one, number) for number in wanted):
                raise HinterError(f"{one.title} failed: its result is not in {self.store.folder}")

        for one in self.passes if passes is None else passes:
            complete(one, from_s, to_s)

    def open_source(self) -> Source:
        return open_source(self._settings)

    def writing(self, one: Pass, number: int) -> AbstractContextManager[StretchWriter]:
        return self.store.writing(self._key(one, number))

    def _key(self, one: Pass, number: int) -> str:
        if one not in self._keys:
            weights = [self.store.digest(file) for file in one.weights()]
            needs = [self._key(other, 0) for other in one.needs()]
            self._keys[one] = key_of(
                FORMAT, self._content, one, one.version, one.stretch_s, weights, needs
            )
        return f"{self._keys[one]}-{number}"

    def _digests_of(self, source_name: str) -> list[str]:
        if not (path := path_of(source_name)):
            return [source_name]  # a demo, which Hinter draws itself
        files = frame_files(path) if path.is_dir() else [path]
        return [self.store.digest(file) for file in files]


@dataclass
class Work:
    """What a running pass reads, and where it writes."""

    clip: ClipAnalysis
    running: Pass
    source: Source
    wanted: range  # the numbers of the stretches that are asked for
    progress: Progress
    playhead_s: Callable[[], float]

    def missing(self) -> Iterator[int]:
        """Gives the wanted stretches that are not there, each time the nearest to the playhead."""
        left = {number for number in self.wanted if not self.has(number)}
        while left:
            here = self.number_at(self.playhead_s())
            nearest = min(left, key=lambda number: (abs(number - here), -number))
            left.remove(nearest)
            if not self.has(nearest):
                yield nearest

    def has(self, number: int) -> bool:
        return self.clip.has(self.running, number)

    def number_at(self, time_s: float) -> int:
        return self.clip.number_at(self.running, time_s)

    def stretch(self, number: int) -> Stretch | None:
        """Returns a stretch that this pass wrote, now or in an earlier run."""
        return self.clip.stretch(self.running, number)

    def writing(self, number: int) -> AbstractContextManager[StretchWriter]:
        return self.clip.writing(self.running, number)

    def frames(self, number: int, before_s: float = 0.0, after_s: float = 0.0) -> Iterator[Frame]:
        """Gives a stretch's frames in order, with those so long before and after it."""
        start_s, end_s = self.clip.span_s(self.running, number)
        start_s = max(start_s - before_s, 0.0)
        if self.source.still:
            yield next(self.source.frames())
            return
        showing = None  # at the start, in case no frame begins within the stretch
        is_empty = True
        for frame in self.source.frames(start_s):
            if frame.time_s + SAME_TIME_S >= end_s + after_s:
                break
            if frame.time_s + SAME_TIME_S >= start_s:
                is_empty = False
                yield frame
            else:
                showing = frame
        if showing and is_empty:
            yield showing

    def in_one_run(self, numbers: range, before_s: float) -> Iterator[tuple[int, Iterator[Frame]]]:
        """Gives each stretch's number and frames, with no seek between one and the next."""
        frames = self.source.frames(max(numbers.start * self.running.stretch_s - before_s, 0.0))
        waiting = next(frames, None)

        def up_to(number: int) -> Iterator[Frame]:
            nonlocal waiting
            while waiting and self.number_at(waiting.time_s) <= number:
                yield waiting
                waiting = next(frames, None)

        return ((number, up_to(number)) for number in numbers)

    def frame_count(self, numbers: Iterable[int]) -> int | None:
        """Returns about how many frames those stretches have, if the source's length is known."""
        if not (duration_s := self.source.duration_s):
            return 1 if self.source.still else None
        spans_s = (self.clip.span_s(self.running, number) for number in numbers)
        length_s = sum(min(end_s, duration_s) - start_s for start_s, end_s in spans_s)
        return round(length_s * self.source.rate_hz)

    def each_frame(self, mattes_of: Callable[[Frame], dict[str, np.ndarray]]) -> None:
        """Does all the work of a pass whose frames do not depend on each other."""
        total = self.frame_count(number for number in self.wanted if not self.has(number))
        with self.progress(self.running.title, total) as advance:
            for number in self.missing():
                with self.writing(number) as out:
                    for frame in self.frames(number):
                        out.add(frame.time_s, mattes_of(frame))
                        advance()
