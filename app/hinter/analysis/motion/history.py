"""The recent past of one epoch: each frame's motion, by serial number."""

from dataclasses import dataclass

from hinter.analysis.motion.motion import Motion
from hinter.analysis.working_image import WorkingImage
from hinter.core.frame import Frame

MAX_MOTIONS = 450  # 7 s at 60 fps, and 52 MB of flow


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """A frame whose motion is known. Serials count those, and so have no gaps."""

    serial: int
    frame: Frame
    working: WorkingImage
    motion: Motion


class MotionHistory(dict[int, Motion]):
    def add(self, tracked: TrackedFrame) -> None:
        self[tracked.serial] = tracked.motion
        self.forget_before(tracked.serial - MAX_MOTIONS)

    def forget_before(self, serial: int) -> None:
        while self and (oldest := next(iter(self))) < serial:
            del self[oldest]
