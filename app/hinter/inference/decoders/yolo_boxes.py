"""YOLO detectors, in each layout that Ultralytics has exported."""

import numpy as np

from hinter.inference.decoders.people import as_bodies, person, survivors
from hinter.inference.decoders.raw import Decoded, Raw, misfit
from hinter.inference.decoders.yolox import cells
from hinter.inference.manifest import Output

ANCHORS = 3  # in each cell of YOLOv5 and v7
FRACTIONS_BELOW = 3.0  # TFLite exports give places as fractions of the input


def decode(raw: Raw, wanted: Output) -> Decoded:
    return as_bodies(raw, (person(raw, row[:4], score) for row, score in detections(raw, wanted)))


def detections(
    raw: Raw, wanted: Output, extra: int = 0, are_keypoints: bool = False
) -> list[tuple[np.ndarray, float]]:
    """The surviving rows and their scores. A row is a centre, a size, and `extra` values."""
    rows, scores = _scored_rows(raw.array(wanted.output), len(cells(raw.size)), wanted, extra)
    if rows[:, :4].max(initial=0) < FRACTIONS_BELOW:
        keypoints = (*raw.size, 1) * (extra // 3) if are_keypoints else (1,) * extra
        rows = rows * (*raw.size, *raw.size, *keypoints)
    return [(rows[index], scores[index]) for index in survivors(rows[:, :4], scores, wanted)]


def is_end_to_end(array: np.ndarray, extra: int) -> bool:
    """With suppression built in, each row is two corners, a score and a class."""
    if array.ndim != 3 or array.shape[2] != 6 + extra:
        return False
    scores, classes = array[0, :, 4:6].T
    return bool(((scores >= 0) & (scores <= 1) & (classes == classes.round())).all())


def _scored_rows(
    array: np.ndarray, cell_count: int, wanted: Output, extra: int
) -> tuple[np.ndarray, np.ndarray]:
    has_anchors = array.ndim == 3 and array.shape[1] == ANCHORS * cell_count
    if not has_anchors and is_end_to_end(array, extra):
        first, last, (scores, classes) = array[0, :, :2], array[0, :, 2:4], array[0, :, 4:6].T
        rows = np.hstack([(first + last) / 2, last - first, array[0, :, 6:]])
        return rows, scores * np.isin(classes, wanted.channels)
    table = (array[0] if has_anchors else array[0].T) if array.ndim == 3 else None
    columns = np.add(wanted.channels, 4 + has_anchors)
    if table is None or table.shape[1] <= columns.max() + extra:
        raise misfit(array, f"class {max(wanted.channels)} of a YOLO head with {extra} more rows")
    scores = table[:, columns].max(axis=1) * (table[:, 4] if has_anchors else 1)
    return np.hstack([table[:, :4], table[:, table.shape[1] - extra :]]), scores
