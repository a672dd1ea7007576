"""The part of a picture that the network sees, and the mask that it finds there."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from hinter.core.images import resized, size_of

OUTSIDE = -12.0  # the logit of all that a crop leaves out
EDGE_LOGIT = 1.0  # at which a matte is fully opaque
COMPARED_SIZE = (128, 128)
MARGIN = 0.2  # on each side of a thing, as a share of its longer side
LEAST_SIDE = 0.25  # of the frame's shorter side: the network needs a thing's surroundings


class Crop(NamedTuple):
    """Whole pixels, with the right and the bottom left out."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def whole(cls, size: tuple[int, int]) -> Self:
        return cls(0, 0, *size)

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    @property
    def area(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def centre(self) -> np.ndarray:
        return np.add(self[:2], self[2:]) / 2

    @classmethod
    def around(cls, centre: np.ndarray, size: np.ndarray, frame_size: tuple[int, int]) -> Self:
        """Returns a crop of that size, moved or cut down as far as it takes to fit the frame."""
        size = np.clip(np.round(size), 1, frame_size)
        first = np.clip(np.round(centre - size / 2), 0, frame_size - size)
        return cls(*map(int, first), *map(int, first + size))

    def with_margin(self, frame_size: tuple[int, int], margin: float = MARGIN) -> "Crop":
        """Returns the crop in which the network should see a thing that has these bounds."""
        size = np.add(self.size, 2 * margin * max(self.size))
        return Crop.around(self.centre, np.maximum(size, LEAST_SIDE * min(frame_size)), frame_size)

    def holds(self, pixel: np.ndarray) -> bool:
        return bool(np.all(self[:2] <= pixel) and np.all(pixel <= self[2:]))

    def joined(self, other: "Crop") -> "Crop":
        return Crop(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def iou(self, other: "Crop | None") -> float:
        if not other:
            return 0.0
        sides = np.minimum(self[2:], other[2:]) - np.maximum(self[:2], other[:2])
        shared = float(np.prod(sides.clip(0)))
        return shared / (self.area + other.area - shared)

    def of(self, image: np.ndarray) -> np.ndarray:
        return image[self.top : self.bottom, self.left : self.right]

    def scaled(self, image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        return resized(self.of(image), size)


@dataclass(frozen=True, eq=False)
class CropMask:
    """Logits of any size that cover a crop. The thing is where they are above 0."""

    logits: np.ndarray
    crop: Crop

    @classmethod
    def empty(cls, crop: Crop) -> Self:
        return cls(np.full((1, 1), OUTSIDE, np.float32), crop)

    @classmethod
    def of_matte(cls, matte: np.ndarray, frame_size: tuple[int, int]) -> Self | None:
        """Takes a whole frame's matte of any size, from 0 to 255. Returns None if it is empty."""
        logits = (matte.astype(np.float32) / 255 - 0.5) * (2 * -OUTSIDE)
        whole = cls(logits, Crop.whole(frame_size))
        if not whole.bounds:
            return None
        crop = whole.bounds.with_margin(frame_size)
        return cls(whole.over(crop), crop)

    def matte(self, frame_size: tuple[int, int]) -> np.ndarray:
        """Returns the whole frame's matte, from 0 to 255."""
        matte = np.zeros(frame_size[::-1], np.uint8)
        if self.bounds:
            shares = self.over(self.crop) / (2 * EDGE_LOGIT) + 0.5
            self.crop.of(matte)[:] = shares.clip(0, 1) * 255 + 0.5
        return matte

    @cached_property
    def area_px(self) -> float:
        return float(np.mean(self.logits > 0)) * self.crop.area

    @cached_property
    def stability(self) -> float:
        """SAM's stability score: near 1 for a crisp outline, and near 0 for a cloud of doubt."""
        return _share(self.logits > EDGE_LOGIT, self.logits > -EDGE_LOGIT)

    @cached_property
    def bounds(self) -> Crop | None:
        """The least crop that holds the thing, or None if there is none."""
        left, top, width, height = cv2.boundingRect((self.logits > 0).view(np.uint8))
        if not width:
            return None
        cell = np.divide(self.crop.size, size_of(self.logits))
        first = np.floor(self.crop[:2] + cell * (left, top))
        last = np.ceil(self.crop[:2] + cell * (left + width, top + height) - 1e-6)
        return Crop(*map(int, first), *map(int, last))

    def over(self, crop: Crop, size: tuple[int, int] | None = None) -> np.ndarray:
        """Returns the logits of another crop, one for each pixel unless a size is given."""
        size = size or crop.size
        cells_per_px = np.divide(size_of(self.logits), self.crop.size)
        step = cells_per_px * crop.size / size
        first = cells_per_px * np.subtract(crop[:2], self.crop[:2]) + step / 2
        matrix = np.column_stack([np.diag(step), first - 0.5])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        logits = cv2.warpAffine(
            self.logits, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        columns, rows = (first[axis] + step[axis] * np.arange(size[axis]) for axis in (0, 1))
        logits[:, (columns < 0) | (columns > self.logits.shape[1])] = OUTSIDE
        logits[(rows < 0) | (rows > self.logits.shape[0])] = OUTSIDE
        return logits

    def holds(self, pixel: np.ndarray) -> bool:
        x, y = map(int, pixel)
        return bool(self.over(Crop(x, y, x + 1, y + 1)).item() > 0)

    def iou(self, other: "CropMask") -> float:
        both = self.crop.joined(other.crop)
        own, others = (mask.over(both, COMPARED_SIZE) > 0 for mask in (self, other))
        return _share(own & others, own | others)

    def is_cut_off(self, frame_size: tuple[int, int]) -> bool:
        """Whether the thing reaches a side of the crop beyond which the frame goes on."""
        sides = zip(self.bounds or (), self.crop, Crop.whole(frame_size), strict=False)
        return any(own == of_crop != of_frame for own, of_crop, of_frame in sides)


def _share(part: np.ndarray, whole: np.ndarray) -> float:
    return int(part.sum()) / max(int(whole.sum()), 1)
