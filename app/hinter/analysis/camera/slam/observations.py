"""The landmarks that one picture shows."""

from dataclasses import dataclass, field, replace

import numpy as np

from hinter.core.camera import Camera


@dataclass(frozen=True, eq=False)
class Observations:
    """Positions are copies, so the tracker can use them while the mapper changes the map."""

    time_s: float
    camera: Camera
    ids: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    pixels: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    positions: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    triangulated: np.ndarray = field(default_factory=lambda: np.empty(0, bool))

    @property
    def count(self) -> int:
        return len(self.ids)

    def only(self, kept: np.ndarray) -> "Observations":
        return replace(
            self,
            ids=self.ids[kept],
            pixels=self.pixels[kept],
            positions=self.positions[kept],
            triangulated=self.triangulated[kept],
        )
