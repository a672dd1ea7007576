"""Layers and instances: what models find, and what the renderer is shown of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.images import size_of

Box = tuple[float, float, float, float]  # left, top, right and bottom, as fractions
WHOLE = (0.0, 0.0, 1.0, 1.0)
NO_CLASS = 65_535

# The COCO keypoints. Left and right are the person's own.
FACE = [0, 1, 2, 3, 4]  # nose, eyes, ears
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ((i, i + 1) for i in range(5, 17, 2))
ARMS = [*zip(SHOULDERS, ELBOWS, strict=True), *zip(ELBOWS, WRISTS, strict=True)]
LEGS = [*zip(HIPS, KNEES, strict=True), *zip(KNEES, ANKLES, strict=True)]
TORSO = [SHOULDERS, HIPS, *zip(SHOULDERS, HIPS, strict=True)]
SEEN = 0.3  # the score from which a keypoint counts


@dataclass(frozen=True, eq=False)
class Layer:
    """A float32 confidence from 0 to 1, at the model's size.

    `box` is where the frame lies in each array. `distance_m` is a number, a map, or None if the
    model does not know. `labels` is each pixel's likeliest class (uint16), if it has classes.
    If it gave nothing else, `classes` are those that the confidence was picked from.
    """

    confidence: np.ndarray
    box: Box = WHOLE
    distance_m: float | np.ndarray | None = None
    labels: np.ndarray | None = None
    classes: tuple[int, ...] = ()

    def over_frame(self, array: np.ndarray | None = None) -> np.ndarray:
        """The confidence, or another of its arrays, without padding: it just covers the frame."""
        array = self.confidence if array is None else array
        if self.box == WHOLE:
            return array
        corners = np.reshape(self.box, (2, 2)) * size_of(array)
        width, height = np.maximum(np.round(corners[1] - corners[0]), 1).astype(int).tolist()
        if array.dtype == np.float32:
            return cv2.getRectSubPix(array, (width, height), (corners.mean(axis=0) - 0.5).tolist())
        left, top = np.minimum(np.round(corners[0]), np.subtract(size_of(array), 1)).astype(int)
        return array[top : top + height, left : left + width]


@dataclass(frozen=True, eq=False)
class Instance:
    """One found thing, whose id holds from frame to frame.

    Its box and its keypoints (17 × x, y, score, in COCO's order) are in fractions of the frame.
    """

    id: int
    box: Box
    mask: Layer | None = None
    keypoints: np.ndarray | None = None
    distance_m: float | None = None
    score: float = 1.0
