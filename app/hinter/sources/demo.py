"""`demo`: a generated landscape seen by a slowly panning camera. It is the same on every run."""

import math
from functools import cache

import cv2
import numpy as np

from hinter.core import space
from hinter.core.frame import Intrinsics
from hinter.sources import landscape
from hinter.sources.source import Numbered

SIZE = (1280, 720)
FRAMES = 300
CLOUD_DRIFT_PX = 0.25  # a frame


class Demo(Numbered):
    def __init__(self) -> None:
        super().__init__("demo", FRAMES)
        self._sky, self._land, self._is_sky = _painted()
        # Sky and land mix only in these rows.
        mixed = np.flatnonzero((self._is_sky.min(axis=1) < 255) & (self._is_sky.max(axis=1) > 0))
        self._skyline = slice(mixed[0], mixed[-1] + 1)
        self._sky_share = cv2.merge([self._is_sky[self._skyline]] * 3)
        self._land_part = cv2.multiply(
            self._land[self._skyline], 255 - self._sky_share, scale=1 / 255
        )
        self._canvas = self._land.copy()

    def image(self, index: int) -> np.ndarray:
        rows, width = self._skyline, self._land.shape[1]
        whole, part = divmod(index * CLOUD_DRIFT_PX, 1)
        near, far = (self._sky[: rows.stop, int(whole) + i :][:, :width] for i in (0, 1))
        cv2.addWeighted(near, 1 - part, far, part, 0, self._canvas[: rows.stop])
        sky_part = cv2.multiply(self._canvas[rows], self._sky_share, scale=1 / 255)
        cv2.add(sky_part, self._land_part, self._canvas[rows])
        return self._seen(self._canvas, index)

    def true_sky(self, index: int) -> np.ndarray:
        """For tests: the app segments this source like any other."""
        return self._seen(self._is_sky, index)

    @staticmethod
    def true_rotation(index: int) -> np.ndarray:
        """For tests: the app tracks this source like any other."""
        phase = 2 * math.pi * index / FRAMES
        return space.rotation(7 * math.sin(phase), 0.6 * math.sin(2 * phase))

    def _seen(self, painting: np.ndarray, index: int) -> np.ndarray:
        lens = Intrinsics().pixel_from_ray(SIZE)
        warp = lens @ self.true_rotation(index) @ np.linalg.inv(lens)
        warp = (
            np.array([[1, 0, landscape.MARGIN[0]], [0, 1, landscape.MARGIN[1]], [0, 0, 1]]) @ warp
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(painting, warp, SIZE, flags=flags)


@cache
def _painted() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    width, height = (side + 2 * margin for side, margin in zip(SIZE, landscape.MARGIN, strict=True))
    drift_px = math.ceil(FRAMES * CLOUD_DRIFT_PX) + 1
    return landscape.paint_sky((width + drift_px, height)), *landscape.paint_land((width, height))
