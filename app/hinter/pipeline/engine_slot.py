"""One engine's place in the pipeline: what it gives, and which frame it is working on."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hinter.core.frame import Frame
from hinter.inference.engine import Boxes, Engine


class FrameId(NamedTuple):
    """A frame, and the serial by which late results name it. Serials have no gaps."""

    serial: int
    frame: Frame


@dataclass(eq=False)
class EngineSlot:
    engine: Engine
    place: int  # among the models, by which its instances are told from another's
    layers: set[str] = field(default_factory=set)  # those that are taken from this engine
    on_boxes: bool = False  # It runs on the crops of what the first model finds.
    on_demand: bool = False  # It rests while none of its layers is wanted.
    unhurried: bool = False  # It gets only some frames, and the picture does not wait for it.
    # While a keyframe stands in for its layers: the time of the next frame that it gets.
    rests_until_s: float | None = None
    rests_until_serial: int = 0  # but only while outlines move slowly
    next_job: tuple[FrameId, Boxes] | None = None
    working_on: FrameId | None = None
    last_image: np.ndarray | None = None
    last_submitted: int | None = None
    reached: int | None = None  # the serial of its newest result

    @property
    def awaited(self) -> FrameId | None:
        """The oldest frame for which a result is still to come."""
        return self.working_on or (self.next_job[0] if self.next_job else None)

    def restart(self) -> None:
        """Forgets all frames, since another epoch begins."""
        self.next_job = self.working_on = self.last_image = None
        self.last_submitted = self.reached = self.rests_until_s = None
        self.rests_until_serial = 0
