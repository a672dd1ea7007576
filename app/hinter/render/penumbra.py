"""Turns a light's view of an object into its shadow: sharp at the contact, softer farther on."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core import space
from hinter.core.environment import DistantLight
from hinter.render.light_views import LightView

# Halving k times by area, and doubling as often by `pyrUp`, blurs by a variance of (4^k - 1) times:
HALVING_VARIANCE = 1 / 12 + 1 / 3
MOST_LEVELS = 5
WIDEST_RAD = np.radians(50)
REACH = 2.6  # deviations of the widest blur, which the shadow's picture has room for
LEAST_MARGIN_PX = 8  # for the blur that comes with drawing
GROUND_PX = 96


class SoftShadow(NamedTuple):
    darkness: np.ndarray  # the share of the light that is blocked, across its direction
    uvw_from_stage: np.ndarray


def soft_shadow(view: LightView, light: DistantLight) -> SoftShadow:
    """On the plane z = 0. Each part is blurred by its way to the ground, along the light."""
    side_px = len(view.coverage)
    across, down, deep, origin = np.linalg.inv(view.uvw_from_stage)[2]
    steps = (np.arange(side_px, dtype=np.float32) + 0.5) / side_px
    depths = view.depth / np.maximum(view.coverage, 1e-3)
    heights_m = depths * np.float32(deep) + (
        steps * across + steps[:, None] * down + origin
    ).astype(np.float32)
    # A disc's deviation along each axis is half its radius.
    px_per_m = math.tan(min(light.radius_rad, WIDEST_RAD)) / 2 * side_px / view.side_m
    sigmas_px = (
        np.maximum(heights_m, 0) * (view.coverage > 0) * np.float32(px_per_m / light.direction[2])
    )
    levels = np.minimum(np.log2(1 + sigmas_px**2 / np.float32(HALVING_VARIANCE)) / 2, MOST_LEVELS)
    top = math.ceil(levels.max())
    margin_px = max(2**top * math.ceil(REACH * math.sqrt(HALVING_VARIANCE)), LEAST_MARGIN_PX)
    darkness: np.ndarray | None = None
    for level in range(top, -1, -1):
        part = view.coverage * np.maximum(1 - np.abs(levels - level), 0)
        part = cv2.resize(part, (side_px >> level,) * 2, interpolation=cv2.INTER_AREA)
        margin = margin_px >> level
        if darkness is None:
            darkness = np.zeros((len(part) + 2 * margin,) * 2, np.float32)
        else:
            darkness = cv2.pyrUp(darkness)
        darkness[margin:-margin, margin:-margin] += part
    assert darkness is not None
    darkness[[0, -1]] = darkness[:, [0, -1]] = 0  # Its edge goes on for ever.
    scale = side_px / len(darkness)
    padded = space.pose(np.diag([scale, scale, 1]), ((1 - scale) / 2, (1 - scale) / 2, 0))
    return SoftShadow(np.minimum(darkness, 1), padded @ view.uvw_from_stage)


@cache
def ground_texels() -> np.ndarray:
    """Where each texel of a map of the whole ground lies. cast_shadow.frag has the inverse."""
    steps = (np.arange(GROUND_PX, dtype=np.float32) + 0.5) / GROUND_PX * 2 - 1
    return np.dstack(np.meshgrid(*[steps / (1 - np.abs(steps))] * 2))


def laid_on_the_ground(shadow: SoftShadow, stage_from_map: np.ndarray) -> np.ndarray:
    """As such a map."""
    uv_from_map = (shadow.uvw_from_stage @ stage_from_map)[:2, [0, 1, 3]]
    pixel_from_map = uv_from_map * len(shadow.darkness) - [(0, 0, 0.5)] * 2
    pixels = cv2.transform(ground_texels(), pixel_from_map)
    return cv2.remap(shadow.darkness, pixels, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
