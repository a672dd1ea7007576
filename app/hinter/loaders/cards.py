"""What a card shows: a still picture, or the frame of a looping video."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.images import resized, size_of, size_within
from hinter.loaders.asset import LoadJob, asset_at, load_job
from hinter.loaders.mesh import CLAMP, Texture
from hinter.loaders.pictures import multiplied, read_picture
from hinter.scene.objects import card
from hinter.scene.settings import Settings
from hinter.sources.opening import open_moving
from hinter.sources.source import TimedImage
from hinter.sources.tags import Tags

VIDEO_SIDE_PX = 960  # it has no mipmaps, which would cost too much at each frame
SEEK_BEYOND_S = 2.0


class CardImage(NamedTuple):
    texture: Texture  # with alpha multiplied in
    size: tuple[float, float]  # as multiples of the card's `size_m`

    def face(self, unit_px: float, is_foreshortened: bool) -> Texture:
        return self.texture


def card_image_of(pixels: np.ndarray, mipmaps: bool = True) -> CardImage:
    width, height = size_of(pixels)
    return CardImage(
        Texture(pixels, (CLAMP, CLAMP), mipmaps=mipmaps),
        (width / max(width, height), height / max(width, height)),
    )


class LoopingVideo:
    """One thread at a time may use it. The same time always gives the same frame."""

    def __init__(self, path: Path, side_px: int = VIDEO_SIDE_PX) -> None:
        if path.exists() and not path.is_file():
            raise HinterError(f"Cannot read {path}: it is a folder or a device")
        self._video = open_moving(path, with_alpha=True)
        self._side_px = side_px
        self._length_s = self._video.duration_s or math.inf
        self._now: TimedImage
        self._next: TimedImage | None
        self._image: CardImage | None
        self._from_s: float
        self._start(0.0)

    def at(self, time_s: float) -> CardImage:
        time_s = time_s % self._length_s + 1e-6
        far_ahead = self._next and time_s > self._next.time_s + SEEK_BEYOND_S
        if time_s < self._from_s or (far_ahead and self._video.duration_s):
            self._start(time_s)
        while self._next and self._next.time_s <= time_s:
            self._now, self._next, self._image = self._next, next(self._pictures, None), None
            self._from_s = self._now.time_s
        if not self._next and self._length_s == math.inf:
            self._length_s = self._video.end_s or self._now.time_s + 1 / self._video.rate_hz
        if not self._image:
            image = multiplied(self._now.image)
            if max(image.shape) > self._side_px:
                image = resized(image, size_within(size_of(image), (self._side_px,) * 2))
            self._image = card_image_of(image, mipmaps=False)
        return self._image

    def close(self) -> None:
        self._video.close()

    def _start(self, time_s: float) -> None:
        self._pictures: Iterator[TimedImage] = self._video.pictures(time_s)
        self._now = next(self._pictures, None) or next(self._video.pictures(0.0))
        self._next = next(self._pictures, None)
        self._image = None
        self._from_s = min(time_s, self._now.time_s)


@load_job.register
def _(obj: card.Picture, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((card.Picture, obj.file), lambda: card_image_of(read_picture(obj.file)))


@load_job.register
def _(obj: card.Video, settings: Settings, tags: Tags) -> LoadJob:
    # With its id, since each plays at its own pace.
    return LoadJob((card.Video, obj.id, obj.file), partial(LoopingVideo, obj.file))


@asset_at.register
def _(loaded: LoopingVideo, obj: object, time_s: float) -> CardImage:
    return loaded.at(time_s)
