"""Dense optical flow between frames, at half the working image's size."""

from functools import lru_cache

import cv2
import numpy as np

from hinter.core.images import size_of

STILL_PX = 0.04  # slower than this is the estimate's own noise
UNCHANGED = 9  # grey levels


@lru_cache(maxsize=8)
def pixel_grid(size: tuple[int, int]) -> np.ndarray:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


def sampled(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """OpenCV samples two planes in half the time of one image with two channels."""
    if image.shape[2:] == (2,):
        return cv2.merge([sampled(plane, places) for plane in cv2.split(image)])
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def enlarged(flow: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Keeps the values as they are. It too is quicker by planes."""
    return cv2.merge([cv2.resize(plane, size) for plane in cv2.split(flow)])


class Flow:
    def __init__(self) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(0)
        self._dis.setPatchStride(5)
        self._dis.setGradientDescentIterations(6)

    def beyond(
        self, turn: np.ndarray, before: np.ndarray, after: np.ndarray, rigid: bool
    ) -> np.ndarray | None:
        """How each pixel of `before` moves, besides what the homography `turn` explains.

        Taking the turn out first keeps flat sky, where flow sees nothing, moving with the camera.
        If the land is known to be `rigid` and the turn leaves no difference, there is no flow.
        """
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        turned_back = cv2.warpPerspective(
            after, turn, size_of(before), before.copy(), flags, cv2.BORDER_TRANSPARENT
        )
        if rigid:
            left_over = cv2.blur(cv2.subtract(before, turned_back, dtype=cv2.CV_16S), (3, 3))
            if cv2.norm(left_over[2:-2, 2:-2], cv2.NORM_INF) < UNCHANGED:
                return None
        return self._dis.calc(before, turned_back, None)  # type: ignore[call-overload]


def spread(values: np.ndarray, weights: np.ndarray, levels: int) -> np.ndarray:
    """Weighted local means, continued into where the weights are 0 (push-pull).

    The result is `levels` halvings smaller than the input.
    """
    stack = cv2.merge([*(plane * weights for plane in cv2.split(values)), weights])
    pyramid = [stack]
    while len(pyramid) <= levels or min(pyramid[-1].shape[:2]) > 2:
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    filled = pyramid[-1] + pyramid[-1].mean(axis=(0, 1)) * 0.05
    for finer in reversed(pyramid[levels:-1]):
        filled = cv2.addWeighted(finer, 1, cv2.resize(filled, size_of(finer)), 0.05, 0)
    return filled[..., :-1] / (filled[..., -1:] + 1e-20)
