"""Ultralytics detectors: rows of centre, width, height and class scores, one column a cell."""

import numpy as np

from app.inference.decoders.people import as_bodies, person, survivors
from app.inference.decoders.raw import Decoded, Raw, misfit
from app.inference.manifest import Output


def decode(raw: Raw, wanted: Output) -> Decoded:
    return as_bodies(raw, (person(raw, cell[:4], score) for cell, score in detections(raw, wanted)))


def detections(raw: Raw, wanted: Output, extra: int = 0) -> list[tuple[np.ndarray, float]]:
    """The surviving cells, with their scores. Each cell has `extra` values after its classes."""
    array = raw.array(wanted.output)
    if array.ndim != 3 or array.shape[1] <= 4 + max(wanted.channels) + extra:
        raise misfit(array, f"class {max(wanted.channels)} of a YOLO head with {extra} more rows")
    cells = array[0].T
    scores = cells[:, np.add(wanted.channels, 4)].max(axis=1)
    return [(cells[index], scores[index]) for index in survivors(cells[:, :4], scores, wanted)]
