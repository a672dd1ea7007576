"""Finds which way is up by the sea's horizon."""

import cv2
import numpy as np

from hinter.analysis.horizon import skyline_rows
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_within

ROOM = (1280, 1280)
BELOW_PX = (2, 7)  # of the mask: where water must lie, under the skyline
MIN_SHARE = 0.06  # of the columns, that show the horizon
MIN_SPAN = 0.3  # of the width: a shorter stretch of it gives the pitch, but no roll
REACH_PX, ON_LINE_PX = 3, 1.0  # of the mask, to look for the picture's edge; of the picture
TRIALS = 200
MAX_ROLL = 0.3


def up_by_sea(
    frame: Frame, sky: np.ndarray, water: np.ndarray, dip_deg: float
) -> np.ndarray | None:
    """In the camera's axes. None unless water meets the sky along a straight line."""
    columns, rows = skyline_rows(sky)
    under = np.minimum(rows[:, None] + np.arange(*BELOW_PX), len(sky) - 1)
    is_sea = cv2.resize(water, size_of(sky))[under, columns[:, None]].max(axis=1, initial=0) > 0.5
    if is_sea.sum() < MIN_SHARE * sky.shape[1]:
        return None
    image = resized(frame.image, min(frame.size, size_within(frame.size, ROOM)))
    scale = np.divide(size_of(image), size_of(sky))
    pixels = _on_the_edge(
        image, np.column_stack([columns + 0.5, rows + 1.0])[is_sea] * scale, scale[1]
    )
    on_line = _on_the_lowest_line(pixels)
    if on_line.sum() < MIN_SHARE * sky.shape[1]:
        return None
    rays = frame.projection.resized(size_of(image)).rays(pixels[on_line])
    if np.ptp(pixels[on_line, 0]) < MIN_SPAN * image.shape[1]:
        pitch = -np.median((rays[:, 2] + np.radians(dip_deg)) / rays[:, 1])
        return np.array([0, pitch, 1]) / np.hypot(pitch, 1)
    # Every ray to the horizon has the same part along up: the dip's.
    up = np.linalg.svd(rays, full_matrices=False)[2][2]
    up = up * np.sign(up[2]) - np.linalg.lstsq(
        rays[:, :2], np.full(len(rays), np.radians(dip_deg))
    )[0] @ np.eye(2, 3)
    return up / np.linalg.norm(up)


def _on_the_edge(image: np.ndarray, rough: np.ndarray, mask_px: float) -> np.ndarray:
    """The mask says about where, and the picture's strongest step down each column just where."""
    steps = np.abs(cv2.Sobel(cv2.blur(image, (7, 1)), cv2.CV_32F, 0, 1)).sum(axis=2)
    reach = round(REACH_PX * mask_px)
    columns = rough[:, :1].astype(int).clip(0, image.shape[1] - 1)
    rows = (rough[:, 1:].astype(int) + np.arange(-reach, reach + 1)).clip(0, len(image) - 1)
    weights = steps[rows, columns]
    weights = np.maximum(weights - 0.6 * weights.max(axis=1, keepdims=True), 0) + 1e-6
    return np.column_stack([columns[:, 0], np.average(rows, axis=1, weights=weights)])


def _on_the_lowest_line(pixels: np.ndarray) -> np.ndarray:
    """Ships and islands stand above the horizon, and nothing of the sky lies below it."""
    first, second = pixels[np.random.default_rng(0).integers(len(pixels), size=(2, TRIALS))]
    slopes = ((second - first)[:, 1] / ((second - first)[:, 0] + 1e-9)).clip(-MAX_ROLL, MAX_ROLL)
    below_px = pixels[:, 1] - first[:, 1:] - slopes[:, None] * (pixels[:, 0] - first[:, :1])
    on = np.abs(below_px) < ON_LINE_PX
    return on[(on.sum(axis=1) - (below_px > 2 * ON_LINE_PX).sum(axis=1)).argmax()]
