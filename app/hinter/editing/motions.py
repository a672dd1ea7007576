"""Gives a motion that is switched on a size that suits its object."""

import numpy as np

from hinter.compose.packet import DrawItem
from hinter.core.files import Record
from hinter.scene.motions import Bob, FlyBy, Orbit, Spin

VIEW_WIDTHS = 1.3  # about the picture's width, over the distance


def suited_motion(name: str, item: DrawItem | None) -> Record:
    """`name` is the object's field, and `item` is the object as it is drawn, if it is."""
    size_m = 0.3
    distance_m = 1.0
    across = np.array([1.0, 0, 0])
    if item:
        size_m = round(float(np.ptp(item.corners_m(), axis=0).max()), 2) + 0.01
        distance_m = item.distance_m
        across = item.camera_from_anchor[0, :3]
    x, y, z = (across * (2 * size_m + VIEW_WIDTHS * distance_m)).round(2).tolist()
    motions = {
        "spin": Spin(),
        "bob": Bob(height_m=size_m / 8),
        "orbit": Orbit(radius_m=1.2 * size_m, period_s=10, plane_deg=(0, 10, 0)),
        "fly_by": FlyBy(path_m=(x, y, z)),
    }
    return motions[name]
