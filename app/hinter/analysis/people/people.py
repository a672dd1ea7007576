"""The people in each frame: the found instances, and the most prominent one's head and hands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hinter.analysis.layers.mask import Mask
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.people.hands import BEFORE_BODY, HandTracker, head_of, nearest_posed
from hinter.analysis.people.head import HeadTracker
from hinter.analysis.people.instances import InstanceHistory
from hinter.core.camera import Projection
from hinter.core.instance import Instance
from hinter.core.layers import LAYERS, PERSON

PARTS = ("head", "left_hand", "right_hand")


class BodyPart(NamedTuple):
    offset: np.ndarray  # from the camera, in units of the person's distance
    opacity: float


@dataclass(frozen=True, eq=False)
class People:
    instances: tuple[Instance, ...] = ()
    parts: Mapping[str, BodyPart] = field(default_factory=dict)
    distance_m: float | None = None  # of the head, once one has been seen
    distance_factors: np.ndarray | None = None  # small: each person's distance over that one

    @property
    def head_m(self) -> np.ndarray | None:
        """Where the head is before the camera, while it is in sight."""
        head = self.parts.get("head")
        return (
            head.offset * self.distance_m
            if head and head.opacity == 1 and self.distance_m
            else None
        )


class PeopleTracker:
    """Follows one epoch."""

    def __init__(self) -> None:
        self.found = InstanceHistory()
        self._head = HeadTracker()
        self._hands = dict(zip(PARTS[1:], (HandTracker(0), HandTracker(1)), strict=True))

    def forget_instances(self) -> None:
        self.found = InstanceHistory()

    def at(self, tracked: TrackedFrame, person: Mask | None, elapsed_s: float) -> People:
        self.found.update(tracked)
        lens = tracked.working.projection
        parts = self._parts(person, lens, elapsed_s) if person else {}
        head_m = self._head.position_m
        distance_m = None if head_m is None else float(np.linalg.norm(head_m))
        return People(self.found.instances, parts, distance_m, self._distance_factors(lens))

    def _parts(self, person: Mask, lens: Projection, elapsed_s: float) -> dict[str, BodyPart]:
        posed, parts = nearest_posed(self.found.instances), {}
        self._head.update(person.confidence, lens, elapsed_s, head_of(posed, lens))
        if (head_m := self._head.position_m) is not None:
            parts["head"] = BodyPart(head_m / np.linalg.norm(head_m), self._head.fade.opacity)
        for name, hand in self._hands.items():
            hand.update(posed, lens, elapsed_s)
            if hand.ray is not None:
                offset = hand.ray / np.linalg.norm(hand.ray) * BEFORE_BODY
                parts[name] = BodyPart(offset, hand.fade.opacity)
        return parts

    def _distance_factors(self, lens: Projection) -> np.ndarray | None:
        distances_m, head_m = self.found.distances_m, self._head.position_m
        if distances_m is None:
            return None
        if head_m is None:
            return distances_m / np.float32(LAYERS[PERSON].distance_m)
        place = np.clip(lens.pixels(head_m[None])[0] / lens.size, 0, 0.999)
        x, y = (place * distances_m.shape[::-1]).astype(int)
        return distances_m / distances_m[y, x]
