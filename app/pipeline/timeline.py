"""The recent past of one epoch: each frame's motion, by serial number."""

from dataclasses import dataclass

from app.frame import Frame
from app.tracking.miniature import Miniature
from app.tracking.motion import Motion

MAX_MOTIONS = 450  # 7 s at 60 fps, and 52 MB of flow


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame that the pipeline took. Serials count those, and so have no gaps."""

    serial: int
    frame: Frame
    seen: Miniature
    motion: Motion


class Timeline(dict[int, Motion]):
    def add(self, moment: Moment) -> None:
        self[moment.serial] = moment.motion
        self.forget_before(moment.serial - MAX_MOTIONS)

    def forget_before(self, serial: int) -> None:
        while self and (oldest := next(iter(self))) < serial:
            del self[oldest]
