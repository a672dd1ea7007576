"""The map of one shot: points in space, and the keyframes that saw them."""

from dataclasses import dataclass

import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features.descriptors import Features
from hinter.analysis.camera.features.patches import SIDE_PX

MAX_KEYFRAMES = 150
TRIANGULATED_PX = 12.0  # of parallax, from which a point's distance is its own
POINT = np.dtype(
    [
        ("position", float, 3),
        ("guess", float, 3),  # where the network put it
        ("origin", float, 3),  # where the camera was then
        ("finder", np.int64),  # the serial of that keyframe
        ("parallax_px", np.float32),
        ("sightings", np.int32),  # with none, its row is free
        ("patch", np.uint8, (SIDE_PX, SIDE_PX)),
        ("patch_pose", np.float32, (4, 4)),  # of the camera that the patch was cut from
    ]
)


@dataclass(eq=False)
class Keyframe:
    serial: int
    time_s: float
    pose: np.ndarray  # world-from-camera
    prior: DepthPrior
    ids: np.ndarray  # of the points that it sees
    pixels: np.ndarray
    features: Features | None = None
    settled: bool = False  # so it moves no more


class PointMap:
    """Only the newest keyframes are kept, so memory is bounded however long the walk."""

    def __init__(self) -> None:
        self.points = np.zeros(0, POINT)
        self.keyframes: list[Keyframe] = []

    def add(self, keyframe: Keyframe) -> None:
        self.keyframes.append(keyframe)
        self.points["sightings"][keyframe.ids] += 1
        if len(self.keyframes) > MAX_KEYFRAMES:
            self.points["sightings"][self.keyframes.pop(0).ids] -= 1

    def extend(self, keyframe: Keyframe, pixels: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Adds new points that the keyframe sees, and gives their ids."""
        ids = self._free_ids(len(pixels))
        points = self.points
        points["position"][ids] = points["guess"][ids] = positions
        points["origin"][ids], points["finder"][ids] = keyframe.pose[:3, 3], keyframe.serial
        points["parallax_px"][ids], points["sightings"][ids] = 0, 1
        keyframe.ids = np.concatenate([keyframe.ids, ids])
        keyframe.pixels = np.concatenate([keyframe.pixels, pixels])
        return ids

    def positions(self, ids: np.ndarray) -> np.ndarray:
        return self.points["position"][ids]

    def are_triangulated(self, ids: np.ndarray) -> np.ndarray:
        return self.points["parallax_px"][ids] > TRIANGULATED_PX

    def keep(self, keyframe: Keyframe, kept: np.ndarray) -> None:
        """Drops the keyframe's other sightings."""
        self.points["sightings"][keyframe.ids[~kept]] -= 1
        keyframe.ids, keyframe.pixels = keyframe.ids[kept], keyframe.pixels[kept]

    def thin(self, count: int, newest: int) -> None:
        """Keeps so many keyframes: the first, the `newest`, and those that others least replace.

        The points that are left get new ids, so nobody may hold the old ones.
        """
        keyframes, points = self.keyframes, self.points
        sightings = points["sightings"].copy()
        while len(keyframes) > count:
            spare = min(keyframes[1:-newest], key=lambda k: (1.0 / sightings[k.ids] ** 2).sum())
            sightings[spare.ids] -= 1
            keyframes.remove(spare)
        points["sightings"], kept = sightings, sightings > 0
        # A loop moves each point with its finder.
        is_orphan = ~np.isin(points["finder"], [keyframe.serial for keyframe in keyframes])
        new_ids = np.cumsum(kept) - 1
        for keyframe in reversed(keyframes):
            points["finder"][keyframe.ids[is_orphan[keyframe.ids]]] = keyframe.serial
            keyframe.ids = new_ids[keyframe.ids]
            if keyframe.features:
                codes, ids = keyframe.features
                keyframe.features = Features(codes[kept[ids]], new_ids[ids[kept[ids]]])
        self.points = points[kept]

    def _free_ids(self, count: int) -> np.ndarray:
        free = np.flatnonzero(self.points["sightings"] == 0)
        if len(free) < count:
            more = np.zeros(count + len(self.points) // 2, POINT)
            self.points = np.concatenate([self.points, more])
            return self._free_ids(count)
        return free[:count]
