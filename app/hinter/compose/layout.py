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
    room_before, room_now = source.size - extent_px, shown.size - scale * extent_px
    has_room = room_before > 0.1 * np.array(source.size)
    shares = np.where(
        has_room, room_now / np.maximum(room_before, 1), np.divide(shown.size, source.size)
    )
    ray = shown.rays_at(0.5 + from_middle_px[None] * shares / shown.size)[0]
    return item.adjusted(scale, ray * middle_m[1] / ray[1] - middle_m)
