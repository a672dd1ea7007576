"""A picture from a source, with what is known about when and how it was taken."""

import math
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hinter.core.camera import Projection
from hinter.core.errors import HinterError
from hinter.core.images import Pyramid, resized, size_of

DEFAULT_FOV_DEG = 65.0  # of a picture's long side


def default_fov_deg(size: tuple[int, int]) -> float:
    """The horizontal field of view of a picture whose lens is not known."""
    width, height = size
    if width >= height:
        return DEFAULT_FOV_DEG
    half_width = math.tan(math.radians(DEFAULT_FOV_DEG) / 2) * width / height
    return math.degrees(2 * math.atan(half_width))


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, or with `spherical` an equirectangular panorama.

    The centre is in fractions of the frame, from its top left.
    """

    fov_deg: float = DEFAULT_FOV_DEG
    centre: tuple[float, float] = (0.5, 0.5)
    spherical: bool = False
    distortion: float = 0.0  # radial, as in `Projection`

    def focal_px(self, width: float) -> float:
        if self.spherical:
            return width / math.radians(self.fov_deg)
        return width / 2 / math.tan(math.radians(self.fov_deg) / 2)

    def pixel_from_ray(self, size: tuple[int, int]) -> np.ndarray:
        """From a ray (right, forward, up) to homogeneous pixels whose centres are whole numbers."""
        focal = self.focal_px(size[0])
        x, y = np.multiply(self.centre, size) - 0.5
        return np.array([[focal, x, 0], [0, y, -focal], [0, 1, 0]])


_UNKNOWN_LENS = Intrinsics()


class PixelBox(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def of(self, image: np.ndarray) -> np.ndarray:
        """A view of that part."""
        return image[self.top : self.top + self.height, self.left : self.left + self.width]


class Bars(NamedTuple):
    """What a file has around its picture. Only an output needs it."""

    whole: np.ndarray  # the file's frame
    picture: PixelBox


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright RGB picture (height × width × 3, uint8) that nobody changes once it is made.

    `time_s` is the source's own time, and `captured_s` is on the `time.monotonic` clock.
    `epoch` changes on a seek, a loop, a resize or a new source. If the file has `bars`, the
    image is what lies inside them.
    """

    image: np.ndarray
    index: int = 0
    time_s: float = 0.0
    captured_s: float = field(default_factory=time.monotonic)
    intrinsics: Intrinsics = _UNKNOWN_LENS
    epoch: int = 0
    bars: Bars | None = None
    # `replace` hands it on, so all frames with one image share its smaller copies.
    _pyramid: Pyramid | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        image = self.image
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise HinterError(
                f"A frame must be height × width × 3 of uint8, not {image.shape} of {image.dtype}"
            )
        if not self._pyramid or self._pyramid.image is not image:
            object.__setattr__(self, "_pyramid", Pyramid(image))
        if self.intrinsics is _UNKNOWN_LENS:
            object.__setattr__(self, "intrinsics", Intrinsics(default_fov_deg(self.size)))

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.image)

    def image_at(self, size: tuple[int, int]) -> np.ndarray:
        """Gives the image at another size. The halvings on the way there are made only once."""
        assert self._pyramid
        return resized(self._pyramid.at_least(size), size)

    def free_copies(self) -> None:
        """Frees those halvings, for a frame that is kept for long."""
        assert self._pyramid
        self._pyramid.clear()

    @property
    def file_size(self) -> tuple[int, int]:
        """With its bars."""
        return size_of(self.bars.whole) if self.bars else self.size

    @property
    def extent(self) -> str:
        """The picture's size, and its place in the file, for a message."""
        size = "{}×{}".format(*self.size)
        if not self.bars:
            return size
        return "{} inside bars, from {},{}".format(size, *self.bars.picture[:2])

    def from_file(self, x: float, y: float) -> tuple[float, float]:
        """The image's pixel for one of the file's, as a user gives it. On a bar, it is outside."""
        return (x - self.bars.picture.left, y - self.bars.picture.top) if self.bars else (x, y)

    @property
    def file_projection(self) -> Projection:
        """The same lens, for the file's frame with its bars."""
        return self.projection.cropped((*self.from_file(0, 0), *self.file_size))

    @property
    def projection(self) -> Projection:
        lens = self.intrinsics
        return Projection(
            lens.pixel_from_ray(self.size), self.size, lens.spherical, lens.distortion
        )

    def continues(self, earlier: "Frame") -> bool:
        """Whether what was learnt from the earlier frame still holds."""
        return (self.epoch, self.size) == (earlier.epoch, earlier.size)
