"""Finds a skyline that a sky mask missed: snow and hazy ridges are easily taken for sky."""

import cv2
import numpy as np

from hinter.core.images import resized, size_of, size_with_area

PIXELS = 480 * 360
HALF_EDGE, FAINT = 30.0, 0.3  # the step in colour that counts half; the share that is only noise
CROSSING, CLIMBING = 0.15, 0.03  # the costs of each edge that is left above, and of each row
STEEPEST = 4  # rows a column
BELOW_PX = 2


def highest_edge(image: np.ndarray, skyline: np.ndarray) -> np.ndarray:
    """The first unbroken edge from the top, at or above a skyline. Both are N × 2 fractions.

    It is the best path from left to right, by dynamic programming.
    """
    width, height = size = size_with_area(size_of(image), PIXELS)
    smooth = cv2.GaussianBlur(resized(image, size).astype(np.float32), (0, 0), 1)
    steps = np.linalg.norm(cv2.Sobel(smooth, -1, 0, 1), axis=2)
    edges = steps / (steps + HALF_EDGE)
    gains = np.sqrt(edges) - CROSSING * np.cumsum(np.maximum(edges - FAINT, 0), axis=0)
    across, rows = (np.arange(width) + 0.5) / width, np.arange(height)
    gains[rows[:, None] > np.interp(across, *skyline.T) * height + BELOW_PX] = -1
    moves = np.arange(-STEEPEST, STEEPEST + 1)
    origins, totals, chosen = np.clip(rows[:, None] + moves, 0, height - 1), gains[:, 0], []
    for column in gains.T[1:]:
        options = totals[origins] - CLIMBING * np.abs(moves)
        chosen.append(origins[rows, options.argmax(axis=1)])
        totals = options.max(axis=1) + column
    path = [int(totals.argmax())]
    for came_from in reversed(chosen):
        path.append(came_from[path[-1]])
    return np.column_stack([across, (np.array(path[::-1]) + 0.5) / height])
