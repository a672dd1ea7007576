"""Where each pixel of the newest frame was in an earlier one, by chained optical flow."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from hinter.core.images import size_of


class BackwardFlow:
    """It is slower than the tracker's flow, since it may have to bridge several frames."""

    def __init__(self) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(0)
        self._dis.setPatchStride(4)
        self._dis.setGradientDescentIterations(8)

    def __call__(self, earlier_rgb: np.ndarray, rgb: np.ndarray) -> "Correspondence":
        before, after = (cv2.cvtColor(one, cv2.COLOR_RGB2GRAY) for one in (earlier_rgb, rgb))
        return Correspondence(earlier_rgb, self._dis.calc(after, before, None))  # type: ignore[call-overload]


@dataclass(frozen=True, eq=False)
class Correspondence:
    earlier_rgb: np.ndarray
    flow: np.ndarray  # from each pixel now to its place then

    @classmethod
    def identity(cls, rgb: np.ndarray) -> "Correspondence":
        return cls(rgb, np.zeros((*rgb.shape[:2], 2), np.float32))

    def then(self, step: "Correspondence") -> "Correspondence":
        """Goes on to the frame after `step`."""
        return Correspondence(self.earlier_rgb, step.carried(self.flow) + step.flow)

    def carried(self, earlier: np.ndarray) -> np.ndarray:
        places = _grid(size_of(self.flow)) + self.flow
        return cv2.remap(earlier, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]

    def mismatch(self, rgb: np.ndarray) -> np.ndarray:
        """From 0 where the picture bears the flow out, to 1 where it does not or is new."""
        size = size_of(rgb)
        difference = cv2.absdiff(self.carried(self.earlier_rgb), rgb)
        levels = cv2.cvtColor(difference, cv2.COLOR_RGB2GRAY).astype(np.float32)
        was_in_view = cv2.inRange(_grid(size) + self.flow, (-1, -1), size)  # type: ignore[call-overload]
        return np.where(was_in_view, levels / (levels + 16), np.float32(1))


@lru_cache(maxsize=4)
def _grid(size: tuple[int, int]) -> np.ndarray:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
