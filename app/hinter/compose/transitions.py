"""Moves, scales and fades an item that is coming or going."""

from dataclasses import replace

import numpy as np

from hinter.compose.packet import DrawItem
from hinter.scene.timing import Presence

RISE_FROM, RISE_DEPTH = 0.25, 0.3  # of its own size; of the picture's height
RISE_FADE = 0.35  # of the way: it is wholly there by then


def in_transition(item: DrawItem, presence: Presence, view_tangents: np.ndarray) -> DrawItem:
    """The tangents are the picture's width and height at a distance of one."""
    share, transition, is_leaving = presence
    if transition == "fade":
        return replace(item, opacity=item.opacity * share)
    width_m, height_m = view_tangents * abs(item.camera_from_object[1, 3])
    if transition == "slide":
        reach_m = width_m + np.ptp(item.corners_m()[:, 0]) / 2
        return item.adjusted(offset_m=(reach_m * (1 - share) * (1 if is_leaving else -1), 0, 0))
    if transition == "grow":
        return item.adjusted(scale=max(share, 1e-3))
    if transition == "rise":
        risen = item.adjusted(
            RISE_FROM + (1 - RISE_FROM) * share, (0, 0, -RISE_DEPTH * height_m * (1 - share))
        )
        return replace(risen, opacity=item.opacity * min(share / RISE_FADE, 1))
    return item
