"""Notices bars that come or go while a source plays."""

import numpy as np

from hinter.core.frame import PixelBox
from hinter.sources.bars import is_clearly_without_bars, picture_box

EVERY = 15  # frames
AGREEING = 3  # looks in a row


class BarWatch:
    """`box` changes only when several frames agree, so a dark moment changes nothing."""

    def __init__(self, box: PixelBox | None) -> None:
        self.box = box
        self._count = 0
        self._other: PixelBox | None = None
        self._agreed = 0

    def see(self, image: np.ndarray) -> None:
        self._count += 1
        if self._count % EVERY:
            return
        found = None
        if not is_clearly_without_bars(image) and not (found := picture_box([image])):
            return  # this frame does not tell
        self._agreed = self._agreed + 1 if _is_near(found, self._other) else 1
        self._other = found
        if self._agreed >= AGREEING and not _is_near(found, self.box):
            self.box = found


def _is_near(one: PixelBox | None, other: PixelBox | None) -> bool:
    if not (one and other):
        return one == other
    return bool(np.abs(np.subtract(one, other)).max() <= 0.02 * max(one.width, one.height))
