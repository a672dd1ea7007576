"""What a landmark looks like. Matching its patch again takes out the drift of following it."""

import cv2
import numpy as np

from hinter.analysis.camera.features.lucas_kanade import Search, align

SIDE_PX = 32  # of a kept patch
CELL_PX = 24  # of the part that is searched
SEARCH = Search(window_px=13, levels=1)
REACH_PX = 5.0
_SPREAD = 40  # grey levels, of a patch that has been evened out


def cut(grey: np.ndarray, pixels: np.ndarray, side_px: int = SIDE_PX) -> np.ndarray:
    """N × side × side, centred on each pixel."""
    return _sampled(grey, pixels, np.tile(np.eye(2), (len(pixels), 1, 1)), side_px)


def match(
    patches: np.ndarray, patch_from_picture: np.ndarray, grey: np.ndarray, near: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each patch lies, given its 2 × 2 warp, and its NCC there, from -1 to 1.

    The patches are stacked into one tall picture, so that one call aligns them all.
    """
    count = len(patches)
    if not count:
        return near, np.zeros(0)
    stack = patches.reshape(-1, SIDE_PX)
    wanted = _sampled(stack, _middles(count, SIDE_PX), patch_from_picture, CELL_PX)
    wanted_stack, seen_stack = (_evened(cells) for cells in (wanted, cut(grey, near, CELL_PX)))
    middles = _middles(count, CELL_PX)
    ends, found, _ = align(wanted_stack, seen_stack, middles, middles, SEARCH)
    shifts = ends - middles
    found &= np.abs(shifts).max(axis=1) < REACH_PX
    pixels = near + shifts * found[:, None]
    compared_px = SEARCH.window_px + 1
    inner = slice((CELL_PX - compared_px) // 2, (CELL_PX + compared_px) // 2)
    product = _standardised(wanted[:, inner, inner]) * _standardised(cut(grey, pixels, compared_px))
    return pixels, np.where(found, product.mean(axis=(1, 2)), -1)


def _middles(count: int, side_px: int) -> np.ndarray:
    return np.column_stack([np.zeros(count), side_px * np.arange(count)]) + (side_px - 1) / 2


def _sampled(image: np.ndarray, centres: np.ndarray, warps: np.ndarray, side_px: int) -> np.ndarray:
    if not len(centres):
        return np.empty((0, side_px, side_px), np.uint8)
    steps = np.arange(side_px, dtype=np.float32) - (side_px - 1) / 2
    affine = np.dstack([warps, centres]).astype(np.float32)[..., None, None]
    x, y = (
        (row[:, 0] * steps + (row[:, 1] * steps[:, None] + row[:, 2])).reshape(-1, side_px)
        for row in (affine[:, 0], affine[:, 1])
    )
    stack = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return stack.reshape(-1, side_px, side_px)


def _standardised(cells: np.ndarray) -> np.ndarray:
    values = cells.astype(np.float32)
    values -= values.mean(axis=(1, 2), keepdims=True)
    return values / np.sqrt(np.square(values).mean(axis=(1, 2), keepdims=True) + 0.25)


def _evened(cells: np.ndarray) -> np.ndarray:
    levels = np.clip(128 + _SPREAD * _standardised(cells), 0, 255)
    return levels.astype(np.uint8).reshape(-1, CELL_PX)
