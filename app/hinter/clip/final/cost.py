"""About how long final edges take on this machine."""

import math
import time
from collections.abc import Collection
from functools import cache

import numpy as np

from hinter.analysis.matting.matte import matting_sizes
from hinter.core.layers import DEPTH
from hinter.inference.matting import load_matting

TILE_PX = 192
# Each is a frame's CPU time, in runs of the matting network on one such tile.
MASKS_COST = 14.0
DEPTH_COST = 28.0
LAYER_COST = 22.0  # at one megapixel. It grows with the outlines' length


def seconds_a_frame(size: tuple[int, int], layers: Collection[str]) -> float:
    megapixels = math.prod(matting_sizes(size)[-1]) / 1e6
    cost = LAYER_COST * len(layers) * math.sqrt(megapixels)
    if set(layers) - {DEPTH}:
        cost += MASKS_COST
    if DEPTH in layers:
        cost += DEPTH_COST
    return cost * _tile_s()


@cache
def _tile_s() -> float:
    network = load_matting()
    rgb = np.zeros((TILE_PX, TILE_PX, 3), np.uint8)
    coarse = np.zeros((TILE_PX, TILE_PX), np.float32)
    network(rgb, coarse)  # The first run also allocates.
    started_s = time.perf_counter()
    network(rgb, coarse)
    return time.perf_counter() - started_s
