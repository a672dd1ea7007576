"""Handles and guides: what a tool draws on the view, and no part of the picture."""

from typing import NamedTuple

import numpy as np

Colour = tuple[float, float, float]
WHITE, BLUE, AMBER = (1.0, 1.0, 1.0), (0.25, 0.6, 1.0), (1.0, 0.75, 0.15)


class Mark(NamedTuple):
    """A line with round ends, or a dot, in pixels from the top left. It has a dark rim."""

    start: tuple[float, float]
    end: tuple[float, float]
    radius: float
    colour: Colour


def line(start: object, end: object, radius: float, colour: Colour) -> Mark:
    (x, y), (to_x, to_y) = np.asarray(start).tolist(), np.asarray(end).tolist()
    return Mark((x, y), (to_x, to_y), radius, colour)
