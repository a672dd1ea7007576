"""Several arrays as the tiles of one texture."""

from collections.abc import Callable, Sequence

import numpy as np

from hinter.core.images import halved, size_of
from hinter.render.context import Context
from hinter.render.texture import TextureBinding

Tile = tuple[int, int, int, int]  # left, top, width and height, in texels


class Atlas:
    """`prepare` gives every array the same type. Arrays that were uploaded are not sent again."""

    def __init__(
        self, context: Context, unit: int, prepare: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.unit = unit
        self._binding = TextureBinding(context.gl, unit)
        self._limit_px = context.max_texture_px
        self._prepare = prepare
        self._arrays: Sequence[np.ndarray] = ()
        self._tiles: dict[int, Tile] = {}
        self._pixels: np.ndarray | None = None

    def hold(self, arrays: Sequence[np.ndarray]) -> None:
        distinct = {id(array): array for array in arrays}
        if not distinct:
            return
        if distinct.keys() != self._tiles.keys():
            self._arrays = arrays  # While they live, no other array gets their ids.
            prepared = [self._prepare(array) for array in distinct.values()]
            self._pixels, tiles = _packed(prepared, self._limit_px)
            self._tiles = dict(zip(distinct, tiles, strict=True))
        self._binding.hold(self._pixels)

    def tile_of(self, array: np.ndarray) -> Tile:
        return self._tiles[id(array)]

    def release(self) -> None:
        self._binding.release()


def _packed(arrays: Sequence[np.ndarray], limit_px: int) -> tuple[np.ndarray, list[Tile]]:
    """In columns. If they do not fit the largest texture, the largest array is halved."""
    tiles: list[Tile] = []
    left = top = right = bottom = 0
    for width, height in map(size_of, arrays):
        if top + height > limit_px:
            left, top = right, 0
        tiles.append((left, top, width, height))
        top += height
        right, bottom = max(right, left + width), max(bottom, top)
    if max(right, bottom) > limit_px:
        largest = max(arrays, key=np.size)
        return _packed([halved(one) if one is largest else one for one in arrays], limit_px)
    if len(arrays) == 1:
        return arrays[0], tiles
    pixels = np.zeros((bottom, right, *arrays[0].shape[2:]), arrays[0].dtype)
    for array, (left, top, width, height) in zip(arrays, tiles, strict=True):
        pixels[top : top + height, left : left + width] = array
    return pixels, tiles
