"""Sizes of pictures, and scaling them. A size is a width and a height."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from hinter.core.errors import HinterError

MAX_SIDE_PX = 16_384
MAX_PIXELS = 120_000_000


def size_of(image: np.ndarray) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def size_with_area(size: tuple[int, int], pixels: float, multiple: int = 1) -> tuple[int, int]:
    """A size of about the same shape that holds about `pixels`."""
    scale = math.sqrt(pixels / (size[0] * size[1])) / multiple
    width, height = (max(1, round(side * scale)) * multiple for side in size)
    return width, height


def size_at_most(size: tuple[int, int], pixels: float) -> tuple[int, int]:
    """As `size_with_area`, but a size that holds fewer stays as it is."""
    return min(size, size_with_area(size, pixels))


def size_within(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    """The largest size of the same shape that fits in `room`."""
    scale = min(np.divide(room, size))
    width, height = (max(1, round(side * scale)) for side in size)
    return width, height


def half_size(image: np.ndarray) -> tuple[int, int]:
    return image.shape[1] // 2, image.shape[0] // 2


def halved(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, half_size(image))


def resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scales without aliasing. Halving is several times quicker than a general area filter."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = halved(image)
    return image if size_of(image) == size else cv2.resize(image, size)


class Pyramid:
    """An image and its halvings, each made when it is first asked for. Any thread may ask."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image
        self._halvings: dict[int, np.ndarray] = {}  # by the width that was halved

    def clear(self) -> None:
        self._halvings = {}

    def at_least(self, size: tuple[int, int]) -> np.ndarray:
        """Gives the level from which `resized` would take its last step to that size."""
        level = self.image
        while level.shape[1] >= 2 * size[0] and level.shape[0] >= 2 * size[1]:
            width = level.shape[1]
            half = self._halvings.get(width)
            level = self._halvings[width] = halved(level) if half is None else half
        return level


def stretched(image: np.ndarray, part: Sequence[float], size: tuple[int, int]) -> np.ndarray:
    """Bilinearly, between two corners that are fractions of it. For RGBA, it beats `cv2.resize`."""
    first, last = np.reshape(part, (2, 2)) * size_of(image)
    step = (last - first) / size
    matrix = np.column_stack([np.diag(step), first + step / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def letterboxed(
    image: np.ndarray, size: tuple[int, int], pad: int = 0, centred: bool = True
) -> tuple[np.ndarray, tuple[float, float, float, float]]:
    """The image padded to `size`, and its left, top, right and bottom there, as fractions."""
    width, height = size_within(size_of(image), size)
    left, top = ((size[0] - width) // 2, (size[1] - height) // 2) if centred else (0, 0)
    right, bottom = left + width, top + height
    padded = np.full((size[1], size[0], image.shape[2]), pad, np.uint8)
    padded[top:bottom, left:right] = resized(image, (width, height))
    return padded, (left / size[0], top / size[1], right / size[0], bottom / size[1])


def check_size(size: tuple[int, int], what: str) -> None:
    if max(size) > MAX_SIDE_PX or size[0] * size[1] > MAX_PIXELS:
        raise HinterError(
            f"{what}: {size[0]}×{size[1]} is over the limit of {MAX_SIDE_PX} pixels a side "
            f"and {MAX_PIXELS // 10**6} megapixels"
        )


def spread_to_nearest(values: np.ndarray) -> np.ndarray | None:
    """Each pixel that is 0 takes the nearest value that is not. None if all are."""
    if not values.any():
        return None
    _, nearest = cv2.distanceTransformWithLabels(
        (values == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[values > 0][nearest - 1]


def values_at(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Of the pixels that N × 2 fractions of the picture fall in, or of the nearest."""
    size = size_of(image)
    columns, rows = np.clip(places * size, 0, np.subtract(size, 1)).astype(int).T
    return image[rows, columns]


def boxes_of(cells: np.ndarray) -> np.ndarray:
    """N × left, top, right and bottom, which cover just the true cells. Like rows are merged."""
    tops = np.flatnonzero(np.r_[True, (cells[1:] != cells[:-1]).any(axis=1)])
    bands, columns = np.nonzero(np.diff(cells[tops], axis=1, prepend=False, append=False))
    bottoms = np.r_[tops[1:], len(cells)]
    return np.column_stack([columns[::2], tops[bands[::2]], columns[1::2], bottoms[bands[::2]]])


def largest_difference(rgb: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Gives each pixel's difference in the channel that differs most."""
    red, green, blue = cv2.split(cv2.absdiff(rgb, other))
    return cv2.max(cv2.max(red, green), blue)


def as_shares(matte: np.ndarray) -> np.ndarray:
    """Gives a matte of bytes or of floats as floats, from 0 to 1."""
    return matte / np.float32(255) if matte.dtype == np.uint8 else matte


def as_bytes(matte: np.ndarray) -> np.ndarray:
    """Gives a matte of bytes or of floats as bytes, from 0 to 255."""
    return matte if matte.dtype == np.uint8 else cv2.convertScaleAbs(matte, alpha=255)
