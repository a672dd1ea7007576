"""What a model found in one frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from app.frame import Frame, size_of

WHOLE = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Layer:
    """A float32 confidence from 0 to 1, at the model's size.

    `box` is where the frame lies in the array, as fractions: left, top, right, bottom.
    `distance_m` is a number, a map, or None if the model does not know.
    """

    confidence: np.ndarray
    box: tuple[float, float, float, float] = WHOLE
    distance_m: float | np.ndarray | None = None

    def over_frame(self) -> np.ndarray:
        """The confidence without any padding, so that it covers the frame exactly."""
        if self.box == WHOLE:
            return self.confidence
        corners = np.reshape(self.box, (2, 2)) * size_of(self.confidence)
        width, height = np.maximum(np.round(corners[1] - corners[0]), 1).astype(int).tolist()
        centre = corners.mean(axis=0) - 0.5
        return cv2.getRectSubPix(self.confidence, (width, height), centre.tolist())


@dataclass(frozen=True, eq=False)
class Instance:
    """One found thing. Its box and keypoints are in fractions of the frame."""

    id: int
    box: tuple[float, float, float, float]
    mask: Layer | None = None
    keypoints: np.ndarray | None = None
    distance_m: float | None = None


@dataclass(frozen=True, eq=False)
class Result:
    """A model's layers by name, and the very frame that it was given."""

    frame: Frame
    model: str
    layers: Mapping[str, Layer]
    instances: tuple[Instance, ...] = ()
