"""What every kind of source provides. One thread at a time uses a source."""

import itertools
import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.frame import DEFAULT_FOV_DEG, Bars, Frame, Intrinsics, PixelBox, default_fov_deg
from hinter.core.images import size_of
from hinter.sources.bar_watch import BarWatch
from hinter.sources.bars import is_clearly_without_bars, picture_box
from hinter.sources.tags import Tags

SAMPLED_AT = (0.1, 0.3, 0.5, 0.7, 0.9)  # shares of a file's length, at which bars are looked for
_epochs = itertools.count(1)
log = logging.getLogger(__name__)


class TimedImage(NamedTuple):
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
    crops_bars = False
    long_side_lens = True  # the default field of view is the long side's, and not the width's
    _bars: dict[tuple[int, int], PixelBox | None] | None = None  # for the first picture's size
    _told_of_other_bars = False

    @abstractmethod
    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        """Upright RGB pictures, from the one that shows at `start_s`."""

    def frames(self, start_s: float = 0.0) -> Iterator[Frame]:
        """Each call starts a new epoch, and so does a change of size."""
        shape = None
        epoch = 0
        first = round(start_s * self.rate_hz)
        for index, ((image, time_s), box) in enumerate(self._boxed(start_s), first):
            bars = box and Bars(image, box)
            if box:
                image = np.ascontiguousarray(box.of(image))
            if (size_of(image), box) != shape:
                shape = size_of(image), box
                epoch = next(_epochs)
            lens = self._intrinsics(size_of(image))
            yield Frame(image, index, time_s, intrinsics=lens, epoch=epoch, bars=bars)

    def samples(self) -> Iterator[np.ndarray]:
        """A few pictures from all over a file."""
        times_s = [share * self.duration_s for share in SAMPLED_AT] if self.duration_s else []
        return (picture.image for picture in self.pictures_near(times_s, slack_s=0.0))

    def pictures_near(self, times_s: Iterable[float], slack_s: float) -> Iterator[TimedImage]:
        """Gives a picture for each of these rising times, or one up to `slack_s` before it."""
        for time_s in times_s:
            yield from itertools.islice(self.pictures(time_s), 1)

    def frames_at(self, times_s: Collection[float]) -> Iterator[Frame]:
        """Those of its frames that have just these times, in order."""
        return itertools.islice((f for f in self.frames() if f.time_s in times_s), len(times_s))

    def close(self) -> None:  # noqa: B027 (most sources hold nothing)
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _intrinsics(self, size: tuple[int, int]) -> Intrinsics:
        assumed_deg = default_fov_deg(size) if self.long_side_lens else DEFAULT_FOV_DEG
        return self.tags.panorama or Intrinsics(self.tags.fov_deg or assumed_deg)

    def _boxed(self, start_s: float) -> Iterator[tuple[TimedImage, PixelBox | None]]:
        """Each picture, and what lies inside its bars. A file that names its lens has none."""
        if not self.crops_bars or self.tags.fov_deg:
            return ((picture, None) for picture in self.pictures(start_s))
        return self._boxed_live(start_s) if self.live else self._boxed_file(start_s)

    def _boxed_live(self, start_s: float) -> Iterator[tuple[TimedImage, PixelBox | None]]:
        """Bars may come and go, as when a phone that serves as a webcam is turned."""
        watches: dict[tuple[int, int], BarWatch] = {}
        for picture in self.pictures(start_s):
            size = size_of(picture.image)
            if size not in watches:
                watches = {size: BarWatch(picture_box([picture.image]))}
            watches[size].see(picture.image)
            yield picture, watches[size].box

    def _boxed_file(self, start_s: float) -> Iterator[tuple[TimedImage, PixelBox | None]]:
        """A file has one box, whichever frame is asked for first."""
        pictures = None
        if self._bars is None:
            pictures = self.pictures(0.0)
            if not (first := next(pictures, None)):
                return
            is_clear = is_clearly_without_bars(first.image)
            self._bars = {size_of(first.image): None if is_clear else self._box_by(first.image)}
            pictures = itertools.chain([first], pictures) if is_clear and not start_s else None
        ((size, box),) = self._bars.items()
        watch = BarWatch(box)
        for picture in pictures or self.pictures(start_s):
            if size_of(picture.image) != size:
                yield picture, None
                continue
            if not (self.still or self._told_of_other_bars):
                watch.see(picture.image)
                if watch.box != box:
                    self._tell_of_other_bars(picture.time_s, box)
            yield picture, box

    def _box_by(self, first: np.ndarray) -> PixelBox | None:
        def images() -> Iterator[np.ndarray]:
            yield first
            with suppress(HinterError):  # damage is reported when its turn comes
                yield from self.samples()

        return picture_box(images())

    def _tell_of_other_bars(self, time_s: float, box: PixelBox | None) -> None:
        self._told_of_other_bars = True
        result = "objects stay inside the earlier ones" if box else "they are taken for picture"
        log.warning(
            "%s: its bars change at about %.0f s, and %s. Make that shot a file of its own",
            self.name,
            time_s,
            result,
        )


class Numbered(Source):
    """A source whose pictures can be made in any order."""

    def __init__(self, name: str, count: int) -> None:
        self.name = name
        self.count: int = count
        self.duration_s = count / self.rate_hz

    @abstractmethod
    def image(self, index: int) -> np.ndarray: ...

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        first = min(int(start_s * self.rate_hz + 1e-6), self.count - 1)
        for index in range(first, self.count):
            yield TimedImage(self.image(index), index / self.rate_hz)

    def frames_at(self, times_s: Collection[float]) -> Iterator[Frame]:
        return (next(self.frames(time_s)) for time_s in sorted(times_s))
