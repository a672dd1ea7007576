"""A made-up room, whose depth is known exactly."""

import numpy as np

from hinter.core import space
from hinter.core.images import size_of

WALL_M, TABLE_HEIGHT_M = 9.0, 0.5


def room(lens, eye_height_m=1.5, pitch_deg=-15.0, roll_deg=0.0):
    """Each pixel's distance along its ray, and whether it is floor (0), table (1) or wall (2)."""
    pixels = np.dstack(np.meshgrid(*map(np.arange, lens.size)))
    rays = lens.rays(pixels.reshape(-1, 2)) @ space.rotation(0, pitch_deg, roll_deg).T
    down = np.maximum(-rays[:, 2], 1e-9)
    floor_m, table_m = eye_height_m / down, (eye_height_m - TABLE_HEIGHT_M) / down
    on_table = (np.abs(rays[:, :2] * table_m[:, None] - (0, 3)) < 0.6).all(axis=1)
    surfaces = np.stack([floor_m, np.where(on_table, table_m, np.inf), WALL_M / rays[:, 1]])
    shape = size_of(pixels)[::-1]
    return surfaces.min(axis=0).reshape(shape), surfaces.argmin(axis=0).reshape(shape)
