"""Puts a source's bars back around a picture that was made without them."""

import numpy as np

from hinter.core.frame import Frame, PixelBox
from hinter.core.images import resized

SAME_SHAPE = 0.01  # sides are rounded to even numbers


def picture_box_in(frame: Frame, size: tuple[int, int]) -> PixelBox | None:
    """Where the picture lies in an output of that size. None if that output has no bars.

    An output of another shape than the file's is a crop of the picture alone.
    """
    across, down = np.divide(size, frame.file_size)
    if not frame.bars or abs(across / down - 1) > SAME_SHAPE:
        return None
    box = frame.bars.picture
    left = min(round(box.left * across), size[0] - 1)
    top = min(round(box.top * down), size[1] - 1)
    right = max(round((box.left + box.width) * across), left + 1)
    bottom = max(round((box.top + box.height) * down), top + 1)
    return PixelBox(left, top, right - left, bottom - top)


def with_bars(
    pixels: np.ndarray,
    frame: Frame,
    size: tuple[int, int] | None = None,
    blank: bool = False,
    mirrored: bool = False,
) -> np.ndarray:
    """The bars are the file's own pixels, with any subtitles on them, or else `blank` zeros."""
    size = size or frame.file_size
    box = picture_box_in(frame, size)
    if not (box and frame.bars):
        return pixels
    if blank:
        whole = np.zeros((size[1], size[0], *pixels.shape[2:]), pixels.dtype)
    else:
        whole = resized(frame.bars.whole, size)[:, :: -1 if mirrored else 1].copy()
    if mirrored:
        box = box._replace(left=size[0] - box.left - box.width)
    box.of(whole)[:] = pixels
    return whole
