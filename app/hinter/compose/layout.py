"""Lays what is anchored to the screen out in an output that shows only a part of the source."""

import numpy as np

from hinter.compose.packet import DrawItem
from hinter.core.camera import NEAR_M, Projection


def laid_out(item: DrawItem, source: Projection, shown: Projection) -> DrawItem:
    """`shown` is a crop of the source's lens. The item shrinks with it, and the room to each
    side of the item is shared out as it was."""
    middle_m = item.camera_from_object[:3, 3]
    if middle_m[1] < NEAR_M:
        return item
    scale = float(np.divide(shown.size, source.size).min())
    extent_px = np.ptp(item.corners_m()[:, ::2], axis=0) * source.focal_px / middle_m[1]
    from_middle_px = (source.places(middle_m[None])[0] - 0.5) * source.size
    shares = _shares(extent_px, source.size, shown.size)
    ray = shown.rays_at(0.5 + from_middle_px[None] * shares / shown.size)[0]
    return item.adjusted(scale, ray * middle_m[1] / ray[1] - middle_m)


def moves_by(item: DrawItem, source: Projection, shown: tuple[float, float]) -> np.ndarray:
    """Returns how far an item that is laid out in a crop of that size goes, across and down, for
    each pixel that it is moved in the source."""
    scale = np.divide(shown, source.size).min()
    ahead_m = max(item.camera_from_object[1, 3], NEAR_M)
    extent_px = np.ptp(item.corners_m()[:, ::2], axis=0) * source.focal_px / ahead_m
    return _shares(extent_px / scale, source.size, shown)


def _shares(
    extent_px: np.ndarray, source: tuple[float, float], shown: tuple[float, float]
) -> np.ndarray:
    ratios = np.divide(shown, source)
    room_before = source - extent_px
    room_now = shown - ratios.min() * extent_px
    has_room = room_before > 0.1 * np.array(source)
    return np.where(has_room, room_now / np.maximum(room_before, 1), ratios)
