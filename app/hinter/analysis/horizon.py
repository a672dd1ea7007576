"""Guesses the camera's pitch from a sky mask, for when nothing says what it is."""

import numpy as np

from hinter.core.camera import Projection

MIN_SKY = 0.01  # of the frame
SINK_DEG = 0.4


def skyline_rows(sky: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns that have sky, and in each the last row of it.

    That is the row which best parts sky from land: a pond or a bird does not move it.
    """
    lead = np.cumsum(np.where(sky > 0.5, 1.0, -0.5), axis=0)
    columns = np.flatnonzero(lead.max(axis=0) > 0)
    return columns, lead.argmax(axis=0)[columns]


def pitch_from_skyline(sky: np.ndarray, lens: Projection, bases_m: np.ndarray) -> float | None:
    """A pitch that puts each of the N × 3 bases just below the skyline. None if there is no sky."""
    columns, rows = skyline_rows(sky)
    if np.mean(sky > 0.5) < MIN_SKY or not len(columns):
        return None
    rays = lens.rays(np.column_stack([columns, rows]))
    skyline_deg = np.degrees(np.arctan2(rays[:, 2], rays[:, 1]))
    lowest_deg = -np.percentile(skyline_deg, 15)
    ahead = bases_m[bases_m[:, 1] > 0]
    across, base_deg = ahead[:, 0] / ahead[:, 1], np.degrees(np.arctan2(ahead[:, 2], ahead[:, 1]))
    under = np.abs(across[:, None] - rays[:, 0] / rays[:, 1]) < 0.03
    needed_deg = np.where(under, base_deg[:, None] - skyline_deg, -np.inf)
    return float(np.clip(needed_deg.max(initial=lowest_deg) + SINK_DEG, -90, 90))
