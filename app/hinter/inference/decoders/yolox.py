"""YOLOX: one row a cell, of a box relative to that cell, objectness and class scores."""

from functools import lru_cache

import numpy as np

from hinter.inference.decoders.people import as_bodies, person, survivors
from hinter.inference.decoders.raw import Decoded, Raw, misfit
from hinter.inference.manifest import Output


@lru_cache(maxsize=4)
def cells(size: tuple[int, int]) -> np.ndarray:
    """Column, row and stride of each cell, at strides of 8, 16 and 32."""
    grids = {stride: np.indices((size[1] // stride, size[0] // stride)) for stride in (8, 16, 32)}
    return np.concatenate(
        [
            np.dstack([x, y, np.full_like(x, stride)]).reshape(-1, 3)
            for stride, (y, x) in grids.items()
        ]
    )


def decode(raw: Raw, wanted: Output) -> Decoded:
    array, grid = raw.array(wanted.output), cells(raw.size)
    if array.ndim != 3 or array.shape[1] != len(grid) or array.shape[2] <= 5 + max(wanted.channels):
        raise misfit(array, f"class {max(wanted.channels)} of {len(grid)} YOLOX cells")
    rows = array[0]
    boxes = np.hstack([rows[:, :2] + grid[:, :2], np.exp(rows[:, 2:4].clip(max=10))]) * grid[:, 2:]
    if np.median(rows[:, 0]) > raw.size[0] / 4:  # the export has decoded them, as YOLOv6's does
        boxes = rows[:, :4]
    scores = rows[:, 4] * rows[:, np.add(wanted.channels, 5)].max(axis=1)
    return as_bodies(
        raw, (person(raw, boxes[i], scores[i]) for i in survivors(boxes, scores, wanted))
    )
