"""Two models on one frame: their masks, where they disagree, their times and their scores."""

from collections import deque
from pathlib import Path
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from hinter.analysis.scores import CLASS_IDS, Tally, truth_of
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import size_of, size_within
from hinter.inference.engine import Engine
from hinter.sources import photo
from hinter.sources.folder import frame_files
from hinter.sources.labels import label_beside, read_labels
from hinter.sources.opening import path_of

ROOM = (1280, 1280)
PINK, YELLOW = np.array([(255, 40, 150), (255, 230, 0)], np.float32)
TIMES = 9  # of which the median is told


class ModelScore(NamedTuple):
    """What one model made of a frame."""

    name: str
    mask: np.ndarray
    ms: float
    scores: dict[str, float] | None  # pooled over the labelled frames so far


class ModelComparison:
    """The masks are the models' own, scaled bilinearly. One thread at a time uses it."""

    def __init__(self, names: tuple[str, str], layer: str, device: str) -> None:
        self._layer = layer
        self._engines = list[Engine]()
        for name in names:
            engine = Engine(name, device=device, threaded=False)
            if layer not in engine.layers:
                given = ", ".join(engine.layers)
                raise HinterError(f"The model {engine.name} gives no {layer} layer, only: {given}")
            self._engines.append(engine)
        self._times_ms = [deque[float](maxlen=TIMES) for _ in names]
        self._tallies = [Tally() for _ in names]
        self.scored: set[Path] = set()

    def judge(self, frame: Frame, file: Path | None) -> list[ModelScore]:
        """`file` is the frame's own, if it has one. Its label lies beside it."""
        label = label_beside(file) if file and self._layer in CLASS_IDS else None
        labels = read_labels(label, frame.size) if label and label not in self.scored else None
        if label:
            self.scored.add(label)
        verdicts = []
        for engine, times_ms, tally in zip(
            self._engines, self._times_ms, self._tallies, strict=True
        ):
            engine.submit(frame)
            result = engine.get_result()
            assert result
            times_ms.append(1000 * sum(span.length_s for span in result.spans))
            confidence = result.layers[self._layer].over_frame()
            if labels is not None:
                tally.add(cv2.resize(confidence, frame.size) > 0.5, *truth_of(labels, self._layer))
            mask = cv2.resize(confidence, min(frame.size, size_within(frame.size, ROOM))) > 0.5
            scores = tally.percentages() if self.scored else None
            verdicts.append(ModelScore(engine.name, mask, median(times_ms), scores))
        return verdicts


def file_of(source: str, frame: Frame) -> Path | None:
    """Returns the photo, or the frame's own file in a folder."""
    path = path_of(source)
    if path and path.is_dir():
        return next(iter(frame_files(path)[frame.index :]), None)
    return path if path and path.suffix.lower() in photo.SUFFIXES else None


def washed(image: np.ndarray, share: np.ndarray, colour: np.ndarray = PINK) -> np.ndarray:
    """Returns the picture, tinted by a confidence of any size."""
    share = 0.6 * cv2.resize(share.astype(np.float32), size_of(image))[..., None]
    return (image + (colour - image) * share).astype(np.uint8)


def side_by_side(
    image: np.ndarray, left: np.ndarray, right: np.ndarray, divider: float, marks_disputes: bool
) -> np.ndarray:
    mask = np.where(np.linspace(0, 1, left.shape[1]) < divider, left, right)
    picture = washed(image, mask & (left == right) if marks_disputes else mask)
    if marks_disputes:
        picture = washed(picture, left != right, YELLOW)
    column = round(divider * (image.shape[1] - 2))
    picture[:, column : column + 2] = 255
    return picture
