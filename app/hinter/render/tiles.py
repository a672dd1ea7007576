"""Draws a packet that is too large for one canvas in tiles, each with a view of its own."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hinter.compose.packet import OutputView, RenderPacket


def in_tiles(
    packet: RenderPacket, side_px: int, make: Callable[[RenderPacket], np.ndarray]
) -> np.ndarray:
    (left, top, across, down), (width, height), mirrored = packet.view
    if max(width, height) <= side_px:
        return make(packet)
    whole, step_x, step_y = None, across / width, down / height
    for (x, end_x), (y, end_y) in itertools.product(
        _spans(width, side_px), _spans(height, side_px)
    ):
        size = end_x - x, end_y - y
        window = left + x * step_x, top + y * step_y, size[0] * step_x, size[1] * step_y
        pixels = make(replace(packet, view=OutputView(window, size, mirrored)))
        if whole is None:
            whole = np.empty((height, width, *pixels.shape[2:]), np.uint8)
        start = width - end_x if mirrored else x
        whole[y:end_y, start : start + size[0]] = pixels
    assert whole is not None
    return whole


def _spans(length: int, longest: int) -> list[tuple[int, int]]:
    ends = np.linspace(0, length, math.ceil(length / longest) + 1).round().astype(int)
    return list(itertools.pairwise(ends.tolist()))
