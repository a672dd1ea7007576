"""A picture from a source, with what is known about when and how it was taken."""

import math
import time
from dataclasses import dataclass, field

import cv2
import numpy as np

from app.errors import HinterError

DEFAULT_FOV_DEG = 65.0
MAX_SIDE_PX = 16_384
MAX_PIXELS = 120_000_000


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera. The centre is in fractions of the frame, from its top left."""

    fov_deg: float = DEFAULT_FOV_DEG
    centre: tuple[float, float] = (0.5, 0.5)

    def focal_px(self, width: float) -> float:
        return width / 2 / math.tan(math.radians(self.fov_deg) / 2)

    def pixel_from_ray(self, size: tuple[int, int]) -> np.ndarray:
        """From a ray (right, forward, up) to homogeneous pixels whose centres are whole numbers."""
        focal = self.focal_px(size[0])
        x, y = np.multiply(self.centre, size) - 0.5
        return np.array([[focal, x, 0], [0, y, -focal], [0, 1, 0]])


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright RGB picture (height × width × 3, uint8) that nobody changes once it is made.

    `time_s` is the source's own time, and `captured_s` is on the `time.monotonic` clock.
    `epoch` changes on a seek, a loop, a resize or a new source.
    """

    image: np.ndarray
    index: int = 0
    time_s: float = 0.0
    captured_s: float = field(default_factory=time.monotonic)
    intrinsics: Intrinsics = Intrinsics()
    epoch: int = 0

    def __post_init__(self) -> None:
        image = self.image
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise HinterError(
                f"A frame must be height × width × 3 of uint8, not {image.shape} of {image.dtype}"
            )

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.image)


def size_of(image: np.ndarray) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def size_with_area(size: tuple[int, int], pixels: float, multiple: int = 1) -> tuple[int, int]:
    """A size of about the same shape that holds about `pixels`."""
    scale = math.sqrt(pixels / (size[0] * size[1])) / multiple
    width, height = (max(1, round(side * scale)) * multiple for side in size)
    return width, height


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
