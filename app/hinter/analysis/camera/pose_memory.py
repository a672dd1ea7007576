"""Where a video's camera was at each time, so that a seek keeps the alignment."""

import numpy as np

from hinter.analysis.motion.history import TrackedFrame

STEPS_PER_S, REACH = 60, 5
MAX_KEPT = 40_000  # over twenty minutes at 30 fps


class PoseMemory:
    def __init__(self) -> None:
        self.known = True
        self._by_step: dict[int, np.ndarray] = {}

    def note(self, tracked: TrackedFrame, pose: np.ndarray) -> None:
        if self.known and not tracked.motion.lost and len(self._by_step) < MAX_KEPT:
            self._by_step.setdefault(round(tracked.frame.time_s * STEPS_PER_S), pose)

    def resume(self, time_s: float) -> np.ndarray | None:
        step = round(time_s * STEPS_PER_S)
        near = sorted(range(step - REACH, step + REACH + 1), key=lambda other: abs(other - step))
        found = next((self._by_step[other] for other in near if other in self._by_step), None)
        self.known = found is not None or step == 0
        return found
