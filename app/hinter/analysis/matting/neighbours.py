"""Steadies a frame's mattes with those of the frames before and after it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from hinter.analysis.motion.flow import enlarged, pixel_grid, sampled
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area

FLOW_PIXELS = 130_000
LEAST_FLOW_SIDE_PX = 32  # DIS needs room for its patches.
ALIKE_LEVELS = 5.0  # A pixel whose colour differs by about this much counts for a third.
SAME_WEIGHT = 0.05  # Above this weight, a neighbour has a vote in a median.
LEAST_CARRIED = 0.5  # of the mean weight


@dataclass(frozen=True, eq=False)
class MattedFrame:
    frame: Frame
    rgb: np.ndarray  # its picture, at the mattes' size
    mattes: Mapping[str, np.ndarray]  # bytes or floats
    # To its neighbours' frames. Mattes of another size can use them again.
    flows: dict[Frame, np.ndarray] = field(default_factory=dict)

    def flow_to(self, other: "MattedFrame") -> np.ndarray:
        if other.frame not in self.flows:
            dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
            dis.setFinestScale(1)
            dis.setVariationalRefinementIterations(0)  # It would take half of the time.
            self.flows[other.frame] = dis.calc(self.grey, other.grey, None)  # type: ignore[call-overload]
        return self.flows[other.frame]

    @cached_property
    def grey(self) -> np.ndarray:
        """The small picture in which flow is found."""
        size = np.minimum(size_with_area(size_of(self.rgb), FLOW_PIXELS), size_of(self.rgb))
        width, height = np.maximum(size, LEAST_FLOW_SIDE_PX).tolist()
        return cv2.cvtColor(resized(self.rgb, (width, height)), cv2.COLOR_RGB2GRAY)


def steadied(
    own: MattedFrame, neighbours: Sequence[MattedFrame], with_steps: Collection[str] = ()
) -> dict[str, np.ndarray]:
    """Averages each pixel's alpha with the neighbours', as far as they show the same colour there.

    An average across a step in depth lies on neither surface. So the layers `with_steps` take the
    median of their own value and those of the first and the last neighbour.
    """
    alike = [one for one in neighbours if size_of(one.rgb) == size_of(own.rgb)]
    if not (own.mattes and alike):
        return dict(own.mattes)
    warps = [_Warp(own, other) for other in alike]
    result = {}
    for name, matte in own.mattes.items():
        seen = [(warp.weight, warp.matte(name)) for warp in warps if name in warp.other.mattes]
        if name not in with_steps:
            result[name] = _mean(matte, seen)
        elif len(seen) < 2:
            result[name] = matte
        else:
            before, after = (
                np.where(weight > SAME_WEIGHT, one, matte) for weight, one in (seen[0], seen[-1])
            )
            result[name] = np.clip(matte, np.minimum(before, after), np.maximum(before, after))
    return result


def carried(own: MattedFrame, other: MattedFrame, values: np.ndarray) -> np.ndarray | None:
    """Moves a map of the other frame's along the flow, or gives None if that explains little."""
    if size_of(own.rgb) != size_of(other.rgb) or _Warp(own, other).weight.mean() < LEAST_CARRIED:
        return None
    return sampled(values, _places(own, other, size_of(values)))


def _places(own: MattedFrame, other: MattedFrame, size: tuple[int, int]) -> np.ndarray:
    flow = own.flow_to(other)
    flow = flow * np.divide(size, size_of(flow), dtype=np.float32)
    return np.asarray(enlarged(flow, size) + pixel_grid(size))


class _Warp:
    """Lays a neighbour over a frame.

    It is looked up both along the flow and in the same place, since flow is unsure just where a
    moving outline meets a still background. After a cut, nothing looks the same.
    """

    def __init__(self, own: MattedFrame, other: MattedFrame) -> None:
        self.other = other
        self._places = _places(own, other, size_of(own.rgb))
        moved = _difference(own.rgb, sampled(other.rgb, self._places))
        still = _difference(own.rgb, other.rgb)
        self.weight = cv2.LUT(cv2.min(moved, still), _WEIGHT_BY_DIFFERENCE)
        self._stays = cv2.compare(still, moved, cv2.CMP_LT)

    def matte(self, name: str) -> np.ndarray:
        matte = self.other.mattes[name]
        return cv2.copyTo(matte, self._stays, sampled(matte, self._places))


def _mean(matte: np.ndarray, others: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    total = matte.astype(np.float32)
    weights = np.ones_like(total)
    for weight, other in others:
        total += weight * other
        weights += weight
    total /= weights
    return cv2.convertScaleAbs(total) if matte.dtype == np.uint8 else total


_WEIGHT_BY_DIFFERENCE = np.exp(-((np.arange(256) / ALIKE_LEVELS) ** 2)).astype(np.float32)


def _difference(rgb: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Gives the mean difference of colour around each pixel, in levels."""
    return cv2.blur(cv2.transform(cv2.absdiff(rgb, other), np.full((1, 3), 1 / 3)), (3, 3))
