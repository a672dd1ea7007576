"""Relocalises a picture: finds a keyframe that shows the same, with no guess at the pose."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from hinter.analysis.camera.features import corners, descriptors
from hinter.analysis.camera.keyframe import Keyframe

CORNERS = 500
MIN_MATCHES = 20
RECENT = 3  # the newest keyframes, which every search tries
OTHERS = 4  # older ones, which searches try in turn
STRIDE = 7  # neighbouring keyframes are alike, so one search tries some that lie apart
Pose = TypeVar("Pose")


class Query:
    """A picture to be located. It must have the size of the keyframes' own."""

    def __init__(self, grey: np.ndarray) -> None:
        self.grey = grey
        self.pixels = corners.detect(grey, CORNERS)
        self.descriptors = descriptors.describe(grey, self.pixels, np.arange(len(self.pixels)))


class Matches(NamedTuple):
    """Corners of a keyframe, and where their descriptors were found in the query."""

    keyframe: Keyframe
    ids: np.ndarray
    pixels: np.ndarray


class Relocaliser:
    """Descriptors only propose a view. The caller verifies it, as a rotation or as a whole pose."""

    def __init__(self) -> None:
        self._tried = 0

    def search(
        self, query: Query, keyframes: Sequence[Keyframe], verify: Callable[[Matches], Pose | None]
    ) -> Pose | None:
        for keyframe in self._candidates(keyframes):
            ids, found = descriptors.match(keyframe.described(), query.descriptors)
            held = np.isin(ids, keyframe.ids)  # outliers have been dropped since it was described
            if held.sum() < MIN_MATCHES:
                continue
            pose = verify(Matches(keyframe, ids[held], query.pixels[found[held]]))
            if pose is not None:
                return pose
        return None

    def _candidates(self, keyframes: Sequence[Keyframe]) -> list[Keyframe]:
        older = keyframes[:-RECENT]
        order = np.argsort(np.arange(len(older)) % STRIDE, kind="stable")
        turns = range(self._tried, self._tried + min(OTHERS, len(older)))
        self._tried += len(turns)
        return [*reversed(keyframes[-RECENT:]), *(older[order[i % len(older)]] for i in turns)]
