"""What every kind of source provides. One thread at a time uses a source."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from hinter.core.frame import DEFAULT_FOV_DEG, Frame, Intrinsics
from hinter.core.images import size_of
from hinter.sources.tags import Tags

_epochs = itertools.count(1)


class Picture(NamedTuple):
    image: np.ndarray
    time_s: float


class Source(ABC):
    name: str
    rate_hz = 30.0
    count: int | None = None
    duration_s: float | None = None  # known for what can seek
    end_s: float | None = None  # until when the last picture shows, once that has been read
    tags = Tags()
    sound: Path | None = None  # the file, if it has sound
    live = False  # it sets its own pace, and never ends
    still = False  # it repeats one image, and never ends
    camera = False
    detail = ""  # what the user may want to know, such as the mode that a camera granted

    @abstractmethod
    def pictures(self, start_s: float) -> Iterator[Picture]:
        """Upright RGB pictures, from the one that shows at `start_s`."""

    def frames(self, start_s: float = 0.0) -> Iterator[Frame]:
        """Each call starts a new epoch, and so does a change of size."""
        intrinsics = self.tags.panorama or Intrinsics(self.tags.fov_deg or DEFAULT_FOV_DEG)
        size, epoch = None, 0
        first = round(start_s * self.rate_hz)
        for index, (image, time_s) in enumerate(self.pictures(start_s), first):
            if size_of(image) != size:
                size, epoch = size_of(image), next(_epochs)
            yield Frame(image, index, time_s, intrinsics=intrinsics, epoch=epoch)

    def frames_at(self, times_s: Collection[float]) -> Iterator[Frame]:
        """Those of its frames that have just these times, in order."""
        return itertools.islice((f for f in self.frames() if f.time_s in times_s), len(times_s))

    def close(self) -> None:  # noqa: B027 (most sources hold nothing)
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Numbered(Source):
    """A source whose pictures can be made in any order."""

    def __init__(self, name: str, count: int) -> None:
        self.name = name
        self.count: int = count
        self.duration_s = count / self.rate_hz

    @abstractmethod
    def image(self, index: int) -> np.ndarray: ...

    def pictures(self, start_s: float) -> Iterator[Picture]:
        first = min(int(start_s * self.rate_hz + 1e-6), self.count - 1)
        for index in range(first, self.count):
            yield Picture(self.image(index), index / self.rate_hz)

    def frames_at(self, times_s: Collection[float]) -> Iterator[Frame]:
        return (next(self.frames(time_s)) for time_s in sorted(times_s))
