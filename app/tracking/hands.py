"""The head and the hands of the most prominent person, from keypoints."""

from collections.abc import Iterable

import numpy as np

from app import space
from app.instance import ELBOWS, FACE, SEEN, WRISTS, Instance
from app.tracking.head import HEAD_RADIUS_M, Circle
from app.tracking.smoothing import Fade, OneEuro

BEYOND_WRIST = 0.3  # of the forearm, to the middle of the hand
BEFORE_BODY = 0.85  # of the person's distance


def nearest_posed(people: Iterable[Instance]) -> Instance | None:
    posed = (one for one in people if one.keypoints is not None)
    return min(posed, key=lambda one: one.distance_m or np.inf, default=None)


def head_of(one: Instance | None, size: tuple[int, int], lens: np.ndarray) -> Circle | None:
    if not one or one.keypoints is None or not one.distance_m:
        return None
    face = one.keypoints[FACE][one.keypoints[FACE, 2] > SEEN]
    if not len(face):
        return None
    x, y = (face[:, :2].min(axis=0) + face[:, :2].max(axis=0)) / 2 * size - 0.5
    radius = HEAD_RADIUS_M * lens[0, 0] / one.distance_m
    return Circle(x, y - 0.3 * radius, radius)


class HandTracker:
    """`side` is 0 for the person's left hand, and 1 for their right."""

    def __init__(self, side: int) -> None:
        self.ray: np.ndarray | None = None
        self.fade = Fade()
        self._joints = [ELBOWS[side], WRISTS[side]]
        self._smooth = OneEuro(1.5, 25.0)

    def update(
        self, one: Instance | None, size: tuple[int, int], lens: np.ndarray, elapsed_s: float
    ) -> None:
        if not (one or self.fade.opacity):
            return
        elbow, wrist = (
            np.zeros((2, 3)) if not one or one.keypoints is None else one.keypoints[self._joints]
        )
        self.fade.update(wrist[2] > SEEN, elapsed_s)
        if wrist[2] > SEEN:
            hand = wrist[:2] + (wrist - elbow)[:2] * BEYOND_WRIST * (elbow[2] > SEEN)
            self.ray = self._smooth(space.rays(hand[None] * size - 0.5, lens)[0], elapsed_s)
        elif not self.fade.opacity:
            self._smooth.reset()
