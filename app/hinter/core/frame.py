"""A picture from a source, with what is known about when and how it was taken."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from hinter.core.camera import Projection
from hinter.core.errors import HinterError
from hinter.core.images import size_of

DEFAULT_FOV_DEG = 65.0


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, or with `spherical` an equirectangular panorama.

    The centre is in fractions of the frame, from its top left.
    """

    fov_deg: float = DEFAULT_FOV_DEG
    centre: tuple[float, float] = (0.5, 0.5)
    spherical: bool = False

    def focal_px(self, width: float) -> float:
        if self.spherical:
            return width / math.radians(self.fov_deg)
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

    @property
    def projection(self) -> Projection:
        return Projection(
            self.intrinsics.pixel_from_ray(self.size), self.size, self.intrinsics.spherical
        )

    def continues(self, earlier: "Frame") -> bool:
        """Whether what was learnt from the earlier frame still holds."""
        return (self.epoch, self.size) == (earlier.epoch, earlier.size)
