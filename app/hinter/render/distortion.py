"""Ties a distorted canvas to the object buffer, which is drawn through an ideal lens."""

import numpy as np

from hinter.core.camera import Projection

_SHARES = np.linspace(0, 1, 17)
_SIDES = np.array([(share, side) for share in _SHARES for side in (0, 1)])
BORDER = np.vstack([_SIDES, _SIDES[:, ::-1]])  # points around a square from 0 to 1


def ideal_bounds_px(lens: Projection) -> np.ndarray:
    """Returns two corners around all that the canvas shows, in the ideal lens's pixels."""
    if not lens.distortion:
        return np.array([(0, 0), lens.size])
    border_px = lens.ideal.places(lens.rays_at(BORDER)) * lens.size
    return np.array([np.floor(border_px.min(axis=0)), np.ceil(border_px.max(axis=0))])


def canvas_box_px(lens: Projection, low_px: np.ndarray, high_px: np.ndarray) -> tuple[int, ...]:
    """Returns left, top, right and bottom on the canvas, of a box of the ideal lens's pixels."""
    if not lens.distortion:
        return *low_px.tolist(), *high_px.tolist()
    border_px = np.array(lens.distorted(*(low_px + BORDER * (high_px - low_px) - 0.5).T)) + 0.5
    corners_px = np.floor(border_px.min(axis=1)), np.ceil(border_px.max(axis=1))
    return tuple(np.concatenate(corners_px).astype(int).tolist())
