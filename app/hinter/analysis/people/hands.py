"""The head and the hands of the most prominent person, from keypoints."""

from collections.abc import Iterable

import numpy as np

from hinter.analysis.people.head import HEAD_RADIUS_M, Circle
from hinter.analysis.smoothing import Fade, OneEuro
from hinter.core.camera import Projection
from hinter.core.instance import ELBOWS, FACE, SEEN, WRISTS, Instance

BEYOND_WRIST = 0.3  # of the forearm, to the middle of the hand
BEFORE_BODY = 0.85  # of the person's distance


def nearest_posed(people: Iterable[Instance]) -> Instance | None:
    posed = (one for one in people if one.keypoints is not None)
    return min(posed, key=lambda one: one.distance_m or np.inf, default=None)


def head_of(one: Instance | None, lens: Projection) -> Circle | None:
    if not one or one.keypoints is None or not one.distance_m:
        return None
    face = one.keypoints[FACE][one.keypoints[FACE, 2] > SEEN]
    if not len(face):
        return None
    x, y = (face[:, :2].min(axis=0) + face[:, :2].max(axis=0)) / 2 * lens.size - 0.5
    radius = HEAD_RADIUS_M * lens.focal_px / one.distance_m
    return Circle(x, y - 0.3 * radius, radius)


class HandTracker:
    """`side` is 0 for the person's left hand, and 1 for their right."""

    def __init__(self, side: int) -> None:
        self.ray: np.ndarray | None = None
        self.fade = Fade()
        self._joints = [ELBOWS[side], WRISTS[side]]
        self._smooth = OneEuro(1.5, 25.0)

    def update(self, one: Instance | None, lens: Projection, elapsed_s: float) -> None:
        if not (one or self.fade.opacity):
            return
        elbow, wrist = (
            np.zeros((2, 3)) if not one or one.keypoints is None else one.keypoints[self._joints]
        )
        self.fade.update(wrist[2] > SEEN, elapsed_s)
        if wrist[2] > SEEN:
            hand = wrist[:2] + (wrist - elbow)[:2] * BEYOND_WRIST * (elbow[2] > SEEN)
            self.ray = self._smooth(lens.rays_at(hand[None])[0], elapsed_s)
        elif not self.fade.opacity:
            self._smooth.reset()
