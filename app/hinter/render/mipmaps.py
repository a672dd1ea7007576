"""A texture's smaller levels, made on the CPU."""

from functools import cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from hinter.core.colour import linear_from_srgb, srgb_from_linear
from hinter.core.images import size_of
from hinter.loaders.mesh import Texture

DEEP = 4095  # levels of linear light, which tell all of sRGB's apart
ALPHA_TABLE = np.array([0.0, 0, 0, DEEP + 1])  # as a scalar of four channels


_kept: WeakKeyDictionary[Texture, dict[bool, list[np.ndarray]]] = WeakKeyDictionary()


def mipmaps_of(texture: Texture, is_colour: bool) -> list[np.ndarray]:
    """They are kept for one more call: the shader warm-up makes them for the live picture."""
    kept = _kept.setdefault(texture, {})
    if levels := kept.pop(is_colour, None):
        return levels
    return kept.setdefault(is_colour, _levels(texture.pixels, is_colour))


def _levels(rgba: np.ndarray, is_colour: bool) -> list[np.ndarray]:
    """Colour is averaged in linear light."""
    to_linear, from_linear = _tables()
    level, levels = cv2.LUT(rgba, to_linear) if is_colour else rgba, []
    while max(size := size_of(level)) > 1:
        level = cv2.resize(level, (max(size[0] // 2, 1), max(size[1] // 2, 1)))
        levels.append(from_linear[np.uint16(cv2.add(level, ALPHA_TABLE))] if is_colour else level)
    return levels


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    """In the second, alpha's table follows colour's."""
    levels, deep = np.linspace(0, 1, 256), np.linspace(0, 1, DEEP + 1)
    to_linear = DEEP * np.dstack([*[linear_from_srgb(levels)] * 3, levels])
    from_linear = 255 * np.concatenate([srgb_from_linear(deep), deep])
    return to_linear.round().astype(np.uint16), from_linear.round().astype(np.uint8)
