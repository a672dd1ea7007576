"""Cuts a large shot into tiles, each with an off-centre lens."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from app.frame import Intrinsics
from app.render.shot import Shot

Window = tuple[slice, slice]


def tiles(shot: Shot, side_px: int) -> Iterator[tuple[Window, Shot]]:
    """Each tile's rows and columns in the finished picture, and its shot."""
    (width, height), lens = shot.frame.size, shot.frame.intrinsics
    columns, rows = (
        itertools.pairwise(
            np.linspace(0, n, math.ceil(n / side_px) + 1).round().astype(int).tolist()
        )
        for n in (width, height)
    )
    for (left, right), (top, bottom) in itertools.product(columns, rows):
        window, size = np.s_[top:bottom, left:right], (right - left, bottom - top)
        x, y = (np.multiply(lens.centre, (width, height)) - (left, top)) / size
        fov_deg = math.degrees(2 * math.atan(size[0] / 2 / lens.focal_px(width)))
        frame = replace(
            shot.frame, image=shot.frame.image[window], intrinsics=Intrinsics(fov_deg, (x, y))
        )
        start = width - right if shot.mirrored else left
        yield (
            np.s_[top:bottom, start : start + size[0]],
            replace(
                shot,
                frame=frame,
                guide=None if shot.guide is None else shot.guide[window],
                part=(left / width, top / height, right / width, bottom / height),
            ),
        )
