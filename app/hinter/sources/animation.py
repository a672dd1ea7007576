"""An animated PNG, WebP or AVIF, through Pillow: FFmpeg reads only some, and ignores profiles."""

import bisect
import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hinter.core import inputs
from hinter.core.errors import blaming
from hinter.core.images import check_size
from hinter.sources.photo import FAULTS
from hinter.sources.photo_colour import in_srgb
from hinter.sources.source import Source, TimedImage

FORMATS = ("PNG", "WEBP", "AVIF")
SHORTEST_MS, USUAL_MS = 11, 100  # browsers show anything shorter for the usual time


def is_animation(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            return image.format in FORMATS and getattr(image, "is_animated", False)
    except FAULTS:
        return False


class Animation(Source):
    """`with_alpha`, its pictures are RGBA."""

    def __init__(self, path: Path, with_alpha: bool = False) -> None:
        self.name = str(path)
        self._path = path
        self._with_alpha = with_alpha
        inputs.note(path)
        with self._blamed():
            delays_ms = [image.info.get("duration", 0) for image in self._images(0)]
        lengths_s = [(ms if ms >= SHORTEST_MS else USUAL_MS) / 1000 for ms in delays_ms]
        *self._starts_s, self.duration_s = itertools.accumulate(lengths_s, initial=0.0)
        self.count, self.rate_hz = len(lengths_s), 1 / float(np.median(lengths_s))

    def pictures(self, start_s: float) -> Iterator[TimedImage]:
        first = max(bisect.bisect(self._starts_s, start_s + 1e-6) - 1, 0)
        with self._blamed():
            for image, time_s in zip(self._images(first), self._starts_s[first:], strict=False):
                upright = in_srgb(ImageOps.exif_transpose(image), self.name, self._with_alpha)
                yield TimedImage(np.asarray(upright), time_s)
        self.end_s = self.duration_s

    def _images(self, first: int) -> Iterator[Image.Image]:
        with Image.open(self._path) as image:
            check_size(image.size, f"Cannot read {self.name}")
            has_poster = image.info.get("default_image", False)  # for programs that do not animate
            for index in range(first + has_poster, getattr(image, "n_frames", 1)):
                image.seek(index)
                image.load()
                yield image

    def _blamed(self) -> AbstractContextManager[None]:
        return blaming(f"Cannot read {self.name}", *FAULTS)
