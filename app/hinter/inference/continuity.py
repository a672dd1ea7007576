"""What ties a model's results together over time: instances' ids, and the scale of depth."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hinter.core.instance import Instance, Layer

MIN_OVERLAP = 0.15
PATIENCE = 5  # results for which a missing instance keeps its id
DISTANCE_GAIN = 0.3
SCALE_LEAK = 0.003  # a result, toward the manifest's median


class Continuity:
    """Follows one epoch."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._known: dict[int, tuple[Instance, int]] = {}  # with the results since it was seen
        self._depth: np.ndarray | None = None

    def identified(self, found: Sequence[Instance]) -> tuple[Instance, ...]:
        unmatched, people = dict(self._known), []
        for one in found:
            overlaps = {id_: _overlap(one, old) for id_, (old, _) in unmatched.items()}
            best = max(overlaps, key=overlaps.__getitem__, default=None)
            if best is None or overlaps[best] < MIN_OVERLAP:
                people.append(replace(one, id=next(self._ids)))
                continue
            old_m, new_m = unmatched.pop(best)[0].distance_m, one.distance_m
            distance_m = old_m * (new_m / old_m) ** DISTANCE_GAIN if old_m and new_m else new_m
            people.append(replace(one, id=best, distance_m=distance_m))
        self._known = {id_: (old, n + 1) for id_, (old, n) in unmatched.items() if n < PATIENCE}
        self._known |= {one.id: (one, 0) for one in people}
        return tuple(people)

    def steady_depth(self, layer: Layer) -> Layer:
        """Scales a relative depth map so that most of it stays where it was.

        Each map's own median would not do: the room would leap back as someone walks in.
        """
        assert isinstance(layer.distance_m, np.ndarray)
        sample, shift = np.log(layer.over_frame(layer.distance_m)[::4, ::4]), 0.0
        if self._depth is not None and self._depth.shape == sample.shape:
            changes = np.sort(self._depth - sample, axis=None)
            third = max(len(changes) // 3, 1)
            start = (changes[third - 1 :] - changes[: len(changes) - third + 1]).argmin()
            shift = float(changes[start : start + third].mean()) * (1 - SCALE_LEAK)
        self._depth = sample + shift
        return replace(layer, distance_m=layer.distance_m * np.float32(np.exp(shift)))


def _overlap(first: Instance, second: Instance) -> float:
    boxes = np.reshape([first.box, second.box], (2, 2, 2))
    shared = np.maximum(boxes[:, 1].min(axis=0) - boxes[:, 0].max(axis=0), 0).prod()
    return float(shared / max((boxes[:, 1] - boxes[:, 0]).prod(axis=1).sum() - shared, 1e-9))
