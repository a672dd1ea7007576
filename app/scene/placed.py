"""What every object has: an id, an anchor, a transform, and the layers that hide it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from app import space
from app.files import Record
from app.scene.motions import Bob, FlyBy, Length, Offset, Orbit, Spin

AnchorName = Literal["screen", "world", "head", "left_hand", "right_hand", "marker"]
Hider = Literal["sky", "person", "depth"]
Level = Annotated[int, Field(ge=0, le=255)]
Colour = tuple[Level, Level, Level]


class Listed(Record):
    id: str
    visible: bool = True
    hidden_by: tuple[Hider, ...] = ("sky", "person")


class Placed(Listed):
    anchor: AnchorName = "world"
    position_m: tuple[Offset, Offset, Offset] = (0, 0, 0)
    rotation_deg: tuple[float, float, float] = (0, 0, 0)  # heading, pitch, roll
    scale: Length = 1.0
    orbit: Orbit | None = None
    bob: Bob | None = None
    fly_by: FlyBy | None = None
    spin: Spin | None = None

    def anchor_from_object(self, time_s: float) -> np.ndarray:
        position_m = np.array(self.position_m, float)
        for motion in (self.orbit, self.bob, self.fly_by):
            if motion:
                position_m += motion.offset_m(time_s)
        turn = space.rotation(*self.rotation_deg) * self.scale
        return space.pose(turn @ self.spin.turn(time_s) if self.spin else turn, position_m)
