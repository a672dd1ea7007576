"""The instances that models found, for each frame, and each one's own distance."""

from collections import deque

import numpy as np

from hinter.analysis.motion.history import TrackedFrame
from hinter.core.images import half_size, resized, spread_to_nearest
from hinter.core.instance import Instance

Group = tuple[Instance, ...]


class InstanceHistory:
    """Follows one epoch."""

    def __init__(self) -> None:
        self.instances: Group = ()
        self.distances_m: np.ndarray | None = None
        self._ahead: deque[tuple[int, int, Group]] = deque()
        self._by_finder: dict[int, Group] = {}

    def add(self, serial: int, finder: int, instances: Group) -> None:
        self._ahead.append((serial, finder, instances))

    def update(self, tracked: TrackedFrame) -> None:
        due = [row for row in self._ahead if row[0] <= tracked.serial]
        if due:
            self._ahead = deque(row for row in self._ahead if row[0] > tracked.serial)
            self._by_finder |= {finder: instances for _, finder, instances in due}
            groups = [self._by_finder[finder] for finder in sorted(self._by_finder)]
            self.instances = tuple(one for group in groups for one in group)
            # One model's word only, or a person found twice would stand at two distances.
            size = half_size(tracked.working.grey)
            self.distances_m = _distance_map(max(groups, key=len), size)


def _distance_map(people: Group, size: tuple[int, int]) -> np.ndarray | None:
    """Each distance spreads beyond its outline, so that edges and late masks find it too."""
    distances_m = np.zeros(size[::-1], np.float32)
    for one in sorted(people, key=lambda one: -(one.distance_m or 0)):
        if one.mask and one.distance_m:
            distances_m[resized(one.mask.over_frame(), size) > 0.5] = one.distance_m
    return spread_to_nearest(distances_m)
