"""How an object's anchor seemed to lie before the camera, when the user posed the object."""

from typing import Self

import numpy as np
from pydantic import Field

from hinter.core import space
from hinter.core.files import Record
from hinter.core.frame import Frame
from hinter.scene.timing import Time


class AnchorView(Record):
    time_s: Time
    position_m: tuple[float, float, float]
    rotation: tuple[float, float, float, float]  # a quaternion: x, y, z and w
    focal: float = Field(gt=0)  # in widths of the picture

    @classmethod
    def of(cls, camera_from_anchor: np.ndarray, frame: Frame) -> Self:
        return cls(
            time_s=round(frame.time_s, 5),
            position_m=camera_from_anchor[:3, 3].round(5).tolist(),
            rotation=space.quaternion(camera_from_anchor[:3, :3]).round(6).tolist(),
            focal=round(frame.projection.focal_px / frame.size[0], 5),
        )

    @property
    def camera_from_anchor(self) -> np.ndarray:
        return space.pose(space.from_quaternion(np.array(self.rotation)), self.position_m)
