"""Covers the part of a picture that needs matting with few and small tiles."""

from typing import NamedTuple

import cv2
import numpy as np

CELL_PX = 16  # The network takes sides that are multiples of this.
MARGIN_CELLS = 2  # around what a tile is for, in which it sees context and fades out
MOST_CELLS = 40  # along a tile's side, which bounds the network's memory


class Tile(NamedTuple):
    """A rectangle of cells, without its bottom row and right column."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def pixels(self) -> tuple[slice, slice]:
        return (
            slice(CELL_PX * self.top, CELL_PX * self.bottom),
            slice(CELL_PX * self.left, CELL_PX * self.right),
        )

    def with_margin(self, margin: int, rows: int, columns: int) -> "Tile":
        return Tile(
            top=max(self.top - margin, 0),
            left=max(self.left - margin, 0),
            bottom=min(self.bottom + margin, rows),
            right=min(self.right + margin, columns),
        )


def cells_of(marked: np.ndarray) -> np.ndarray:
    """Tells which cells hold a marked pixel. The picture's sides are whole cells."""
    rows, columns = np.floor_divide(marked.shape, CELL_PX)
    by_row = marked.reshape(rows, CELL_PX, -1).any(axis=1)
    return np.asarray(by_row.reshape(rows, columns, CELL_PX).any(axis=2))


def tiles_over(cells: np.ndarray, margin: int = MARGIN_CELLS) -> list[Tile]:
    """Gives tiles that cover every true cell, each with a margin of so many more."""
    rows, columns = cells.shape

    def cost(tiles: list[Tile]) -> int:
        return sum(tile.with_margin(margin, rows, columns).area for tile in tiles)

    def cover(part: Tile) -> list[Tile]:
        inside = cells[part.top : part.bottom, part.left : part.right]
        left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
        if not width:
            return []
        top += part.top
        left += part.left
        whole = Tile(top, left, top + height, left + width)
        if max(width, height) <= 2 * margin:
            return [whole]
        if height > width:
            middle = top + height // 2
            halves = whole._replace(bottom=middle), whole._replace(top=middle)
        else:
            middle = left + width // 2
            halves = whole._replace(right=middle), whole._replace(left=middle)
        parts = cover(halves[0]) + cover(halves[1])
        is_too_large = max(width, height) > MOST_CELLS
        return parts if is_too_large or cost(parts) < cost([whole]) else [whole]

    return [tile.with_margin(margin, rows, columns) for tile in cover(Tile(0, 0, rows, columns))]


def fading(tile: Tile, rows: int, columns: int, margin: int = MARGIN_CELLS) -> np.ndarray:
    """Gives each of a tile's pixels a weight, which falls to 0 where it has a neighbour."""

    def ramp(first: int, end: int, cells: int) -> np.ndarray:
        pixels = np.arange(CELL_PX * (end - first), dtype=np.float32) + 0.5
        from_first = pixels if first > 0 else np.inf
        from_end = pixels[::-1] if end < cells else np.inf
        inward_px = np.minimum(from_first, from_end) + np.zeros_like(pixels)
        return np.clip(inward_px / (margin * CELL_PX), 0, 1) ** 2

    return np.outer(ramp(tile.top, tile.bottom, rows), ramp(tile.left, tile.right, columns))
