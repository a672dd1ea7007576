"""Steadies a frame's mattes with those of the frames before and after it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from hinter.analysis.motion.flow import enlarged, pixel_grid, sampled
from hinter.core.frame import Frame
from hinter.core.images import resized, size_at_most, size_of

FLOW_PIXELS = 130_000
LEAST_FLOW_SIDE_PX = 32  # DIS needs room for its patches.
ALIKE_LEVELS = 5.0  # A pixel whose colour differs by about this much counts for a third.
SAME_WEIGHT = 0.05  # Above this weight, a neighbour has a vote in a median.
LEAST_CARRIED = 0.5  # of the mean weight
Box = tuple[slice, slice]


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
        size = size_at_most(size_of(self.rgb), FLOW_PIXELS)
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
    if not (box := _where_they_differ(own, alike)):
        return dict(own.mattes)
    warps = [_Warp(own, other, box) for other in alike]
    result = {}
    for name, matte in own.mattes.items():
        seen = [(warp.weight, warp.matte(name)) for warp in warps if name in warp.other.mattes]
        combined = _median if name in with_steps else _mean
        result[name] = matte.copy()
        result[name][box] = combined(matte[box], seen)
    return result


def _where_they_differ(own: MattedFrame, others: Sequence[MattedFrame]) -> Box | None:
    """Gives the box around all pixels at which another frame's matte has another value."""
    differs = np.zeros(own.rgb.shape[:2], bool)
    for other in others:
        for name in own.mattes.keys() & other.mattes.keys():
            differs |= own.mattes[name] != other.mattes[name]
    left, top, width, height = cv2.boundingRect(differs.view(np.uint8))
    return np.s_[top : top + height, left : left + width] if width else None


def carried(own: MattedFrame, other: MattedFrame, values: np.ndarray) -> np.ndarray | None:
    """Moves a map of the other frame's along the flow, or gives None if that explains little."""
    if size_of(own.rgb) != size_of(other.rgb):
        return None
    if _Warp(own, other, np.s_[:, :]).weight.mean() < LEAST_CARRIED:
        return None
    return sampled(values, _places(own, other, size_of(values)))


def _places(own: MattedFrame, other: MattedFrame, size: tuple[int, int]) -> np.ndarray:
    flow = own.flow_to(other)
    flow = flow * np.divide(size, size_of(flow), dtype=np.float32)
    return np.asarray(enlarged(flow, size) + pixel_grid(size))


class _Warp:
    """Lays a neighbour over a box of a frame.

    It is looked up both along the flow and in the same place, since flow is unsure just where a
    moving outline meets a still background. After a cut, nothing looks the same.
    """

    def __init__(self, own: MattedFrame, other: MattedFrame, box: Box) -> None:
        self.other = other
        self._box = box
        self._places = _places(own, other, size_of(own.rgb))[box]
        moved = _difference(own.rgb[box], sampled(other.rgb, self._places))
        still = _difference(own.rgb[box], other.rgb[box])
        self.weight = cv2.LUT(cv2.min(moved, still), _WEIGHT_BY_DIFFERENCE)
        self._stays = cv2.compare(still, moved, cv2.CMP_LT)

    def matte(self, name: str) -> np.ndarray:
        matte = self.other.mattes[name]
        return cv2.copyTo(matte[self._box], self._stays, sampled(matte, self._places))


def _mean(matte: np.ndarray, others: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    total = matte.astype(np.float32)
    weights = np.ones_like(total)
    for weight, other in others:
        total += weight * other
        weights += weight
    total /= weights
    return cv2.convertScaleAbs(total) if matte.dtype == np.uint8 else total


def _median(matte: np.ndarray, others: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    if len(others) < 2:
        return matte
    before, after = (
        np.where(weight > SAME_WEIGHT, one, matte) for weight, one in (others[0], others[-1])
    )
    return np.clip(matte, np.minimum(before, after), np.maximum(before, after))


_WEIGHT_BY_DIFFERENCE = np.exp(-((np.arange(256) / ALIKE_LEVELS) ** 2)).astype(np.float32)


def _difference(rgb: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Gives the mean difference of colour around each pixel, in levels."""
    return cv2.blur(cv2.transform(cv2.absdiff(rgb, other), np.full((1, 3), 1 / 3)), (3, 3))
