"""Turns the user's strokes and clicks on a photo into the map that overrules its sky mask."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.state import AT_THE_SKYLINE
from hinter.core.images import resized, size_of, size_within
from hinter.scene.shot import Correction

ROOM = (2048, 2048)
UNSAID = 128
STEP, SPAN = 4, 34  # levels: how far a fill goes between neighbours, and from the clicked colour
FIXED_POINT = 4  # bits


class Paint(NamedTuple):
    said: np.ndarray
    distances_m: np.ndarray


class Corrections:
    """A stroke that only grows is painted over what came before it, not from the start."""

    def __init__(self) -> None:
        self._image: np.ndarray | None = None
        self._small: np.ndarray = np.empty((0, 0, 3), np.uint8)
        self._made: dict[tuple[Correction, ...], Paint] = {}
        self._last: tuple[object, Paint | None] = (None, None)

    def over(self, image: np.ndarray, corrections: tuple[Correction, ...]) -> Paint | None:
        if not corrections:
            return None
        if image is not self._image:
            size = min(size_of(image), size_within(size_of(image), ROOM))
            self._image = image
            self._made = {}
            self._small = cv2.GaussianBlur(resized(image, size), (3, 3), 0)
        elif corrections is self._last[0]:
            return self._last[1]
        earlier = corrections[:-1]
        before = self._made.get(earlier)
        if before is None:
            shape = self._small.shape[:2]
            blank = Paint(np.full(shape, UNSAID, np.uint8), np.zeros(shape, np.float32))
            before = self._painted(blank, earlier)
        after = self._painted(before, corrections[-1:])
        self._made = {earlier: before, corrections: after}
        self._last = (corrections, after)
        return after

    def _painted(self, before: Paint, corrections: Sequence[Correction]) -> Paint:
        said, distances_m = (values.copy() for values in before)
        for one in corrections:
            points = np.multiply(one.points, size_of(said)) - 0.5
            level = 255 * one.sky
            marked = np.zeros_like(said)
            if one.radius is None:
                marked[self._alike(points[0])] = 1
                said[marked > 0] = level
            else:
                line = np.round(np.vstack([points[:1], points]) * 2**FIXED_POINT).astype(np.int32)
                width = max(round(2 * one.radius * said.shape[1]), 1)
                cv2.polylines(said, [line], False, level, width, cv2.LINE_AA, FIXED_POINT)
                cv2.polylines(marked, [line], False, 1, width + 2, cv2.LINE_8, FIXED_POINT)
            distances_m[marked > 0] = 0 if one.sky else one.distance_m or AT_THE_SKYLINE
        return Paint(said, distances_m)

    def _alike(self, point: np.ndarray) -> np.ndarray:
        """What joins the point without crossing an edge, and stays near its colour."""
        x, y = np.clip(point.round(), 0, np.subtract(size_of(self._small), 1)).astype(int).tolist()
        colour = self._small[y, x].astype(int)
        far = cv2.inRange(self._small, colour - SPAN, colour + SPAN) == 0
        reached = np.pad(far.view(np.uint8), 1)
        steps = (STEP,) * 3
        flags = 4 | cv2.FLOODFILL_MASK_ONLY | 2 << 8
        cv2.floodFill(self._small, reached, (x, y), (0, 0, 0), steps, steps, flags)
        # The fill stops short of a blurred edge, and skips single noisy pixels.
        return cv2.dilate((reached[1:-1, 1:-1] == 2).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
