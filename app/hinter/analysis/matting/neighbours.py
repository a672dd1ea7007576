"""Steadies a frame's mattes with those of the frames before and after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hinter.analysis.motion.flow import pixel_grid, sampled
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area

FLOW_PIXELS = 130_000
LEAST_FLOW_SIDE_PX = 32  # DIS needs room for its patches.
ALIKE_LEVELS = 5.0  # A pixel whose colour differs by about this much counts for a third.


@dataclass(frozen=True, eq=False)
class MattedFrame:
    frame: Frame
    rgb: np.ndarray  # its picture, at the mattes' size
    mattes: Mapping[str, np.ndarray]  # bytes or floats

    @cached_property
    def grey(self) -> np.ndarray:
        """The small picture in which flow is found."""
        size = np.minimum(size_with_area(size_of(self.rgb), FLOW_PIXELS), size_of(self.rgb))
        width, height = np.maximum(size, LEAST_FLOW_SIDE_PX).tolist()
        return cv2.cvtColor(resized(self.rgb, (width, height)), cv2.COLOR_RGB2GRAY)


def steadied(own: MattedFrame, neighbours: Sequence[MattedFrame]) -> dict[str, np.ndarray]:
    """Averages each pixel's alpha with the neighbours', as far as they show the same colour there.

    A neighbour is looked up both along the flow and in the same place, since flow is unsure just
    where a moving outline meets a still background. After a cut, nothing looks the same.
    """
    if not (own.mattes and neighbours):
        return dict(own.mattes)
    size = size_of(own.rgb)
    totals = {name: matte.astype(np.float32) for name, matte in own.mattes.items()}
    weights = {name: np.ones(size[::-1], np.float32) for name in totals}
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(1)
    for other in neighbours:
        if size_of(other.rgb) != size:
            continue
        flow = dis.calc(own.grey, other.grey, None)  # type: ignore[call-overload]
        flow *= np.divide(size, size_of(own.grey), dtype=np.float32)
        places = cv2.resize(flow, size) + pixel_grid(size)
        moved = _difference(own.rgb, sampled(other.rgb, places))
        still = _difference(own.rgb, other.rgb)
        weight = cv2.LUT(cv2.min(moved, still), _WEIGHT_BY_DIFFERENCE)
        stays = cv2.compare(still, moved, cv2.CMP_LT)
        for name in totals.keys() & other.mattes.keys():
            matte = cv2.copyTo(other.mattes[name], stays, sampled(other.mattes[name], places))
            totals[name] += weight * matte
            weights[name] += weight
    means = {name: totals[name] / weights[name] for name in totals}
    return {
        name: cv2.convertScaleAbs(mean) if own.mattes[name].dtype == np.uint8 else mean
        for name, mean in means.items()
    }


_WEIGHT_BY_DIFFERENCE = np.exp(-((np.arange(256) / ALIKE_LEVELS) ** 2)).astype(np.float32)


def _difference(rgb: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Gives the mean difference of colour around each pixel, in levels."""
    return cv2.blur(cv2.transform(cv2.absdiff(rgb, other), np.full((1, 3), 1 / 3)), (3, 3))
