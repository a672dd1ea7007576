"""Turns a frame into a model's input tensor, in buffers that are made once per size."""

import cv2
import numpy as np

from app.frame import resized, size_of, size_with_area
from app.inference.manifest import Input
from app.inference.result import WHOLE

LETTERBOX_GREY = 114


class Feed:
    def __init__(self, wanted: Input) -> None:
        self._wanted = wanted
        levels = np.arange(256)[:, None]
        self._tables = ((levels - wanted.mean) / wanted.std).T.astype(wanted.type, order="C")
        self._tensor = np.empty((1, 0, 0, 0))
        self.size = (0, 0)

    def fill(self, image: np.ndarray) -> tuple[np.ndarray, tuple[float, float, float, float]]:
        """The tensor, valid until the next call, and the box in it that the picture takes."""
        wanted = self._wanted
        size = wanted.size or size_with_area(size_of(image), wanted.pixels, wanted.multiple)
        planar = wanted.layout == "nchw"
        if size != self.size:
            self.size = size
            shape = (1, 3, size[1], size[0]) if planar else (1, size[1], size[0], 3)
            self._tensor = np.empty(shape, wanted.type)
        if wanted.fit == "letterbox":
            fitted, box = _letterboxed(image, size)
        else:
            fitted, box = resized(image, size), WHOLE
        planes = cv2.split(fitted)[:: 1 if wanted.order == "rgb" else -1]
        targets = self._tensor[0] if planar else self._tensor[0].transpose(2, 0, 1)
        for target, plane, table in zip(targets, planes, self._tables, strict=True):
            target[:] = cv2.LUT(plane, table)
        return self._tensor, box


def _letterboxed(
    image: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, tuple[float, float, float, float]]:
    scale = min(np.divide(size, size_of(image)))
    width, height = (max(1, round(side * scale)) for side in size_of(image))
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    padded = np.full((size[1], size[0], 3), LETTERBOX_GREY, np.uint8)
    padded[top : top + height, left : left + width] = resized(image, (width, height))
    return padded, (
        left / size[0],
        top / size[1],
        (left + width) / size[0],
        (top + height) / size[1],
    )
