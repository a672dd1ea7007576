"""The map of one shot: landmarks in space, and the keyframes that observe them."""

import numpy as np

from hinter.analysis.camera.features.descriptors import Descriptors
from hinter.analysis.camera.features.patches import SIDE_PX
from hinter.analysis.camera.keyframe import Keyframe

MAX_KEYFRAMES = 150
TRIANGULATED_PX = 12.0  # of parallax, from which a landmark's distance no longer is the prior's
LANDMARK = np.dtype(
    [
        ("position", float, 3),
        ("prior_position", float, 3),  # where the depth prior put it
        ("first_seen_from", float, 3),
        ("first_keyframe", np.int64),  # its serial
        ("parallax_px", np.float32),
        ("observations", np.int32),  # with none, its row is free
        ("patch", np.uint8, (SIDE_PX, SIDE_PX)),
        ("patch_pose", np.float32, (4, 4)),  # of the camera that the patch was cut from
    ]
)


class LandmarkMap:
    """Only the newest keyframes are kept, so memory is bounded however long the walk."""

    def __init__(self) -> None:
        self.landmarks = np.zeros(0, LANDMARK)
        self.keyframes: list[Keyframe] = []

    def add_keyframe(self, keyframe: Keyframe) -> None:
        self.keyframes.append(keyframe)
        self.landmarks["observations"][keyframe.ids] += 1
        if len(self.keyframes) > MAX_KEYFRAMES:
            self.landmarks["observations"][self.keyframes.pop(0).ids] -= 1

    def add_landmarks(
        self, keyframe: Keyframe, pixels: np.ndarray, positions: np.ndarray
    ) -> np.ndarray:
        """Adds new landmarks that the keyframe observes, and gives their ids."""
        ids = self._free_ids(len(pixels))
        landmarks = self.landmarks
        landmarks["position"][ids] = positions
        landmarks["prior_position"][ids] = positions
        landmarks["first_seen_from"][ids] = keyframe.position
        landmarks["first_keyframe"][ids] = keyframe.serial
        landmarks["parallax_px"][ids] = 0
        landmarks["observations"][ids] = 1
        keyframe.ids = np.concatenate([keyframe.ids, ids])
        keyframe.pixels = np.concatenate([keyframe.pixels, pixels])
        return ids

    def positions(self, ids: np.ndarray) -> np.ndarray:
        return self.landmarks["position"][ids]

    def are_triangulated(self, ids: np.ndarray) -> np.ndarray:
        return self.landmarks["parallax_px"][ids] > TRIANGULATED_PX

    def keep(self, keyframe: Keyframe, kept: np.ndarray) -> None:
        """Drops the keyframe's other observations."""
        self.landmarks["observations"][keyframe.ids[~kept]] -= 1
        keyframe.ids = keyframe.ids[kept]
        keyframe.pixels = keyframe.pixels[kept]

    def thin(self, count: int, newest: int) -> None:
        """Keeps so many keyframes: the first, the `newest`, and those that others least replace.

        The landmarks that are left get new ids, so nobody may hold the old ones.
        """
        keyframes = self.keyframes
        landmarks = self.landmarks
        counts = landmarks["observations"]
        while len(keyframes) > count:
            spare = min(keyframes[1:-newest], key=lambda k: (1.0 / counts[k.ids] ** 2).sum())
            counts[spare.ids] -= 1
            keyframes.remove(spare)
        kept = counts > 0
        new_ids = np.cumsum(kept) - 1
        # Loop closure moves each landmark with its first keyframe, so it must have one.
        is_orphan = ~np.isin(landmarks["first_keyframe"], [k.serial for k in keyframes])
        for keyframe in reversed(keyframes):
            landmarks["first_keyframe"][keyframe.ids[is_orphan[keyframe.ids]]] = keyframe.serial
            keyframe.ids = new_ids[keyframe.ids]
            bits, ids = keyframe.described()
            keyframe.descriptors = Descriptors(bits[kept[ids]], new_ids[ids[kept[ids]]])
        self.landmarks = landmarks[kept]

    def _free_ids(self, count: int) -> np.ndarray:
        free = np.flatnonzero(self.landmarks["observations"] == 0)
        if len(free) < count:
            more = np.zeros(count + len(self.landmarks) // 2, LANDMARK)
            self.landmarks = np.concatenate([self.landmarks, more])
            return self._free_ids(count)
        return free[:count]
