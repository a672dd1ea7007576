"""A wireline: numbered turbines that face the viewer with one blade up, over the skyline."""

from collections.abc import Sequence

import cv2
import numpy as np

from app.loaders.lettering import lettered

PAPER, LAND, SKYLINE = (255, 255, 255), (226, 234, 222), (70, 128, 70)
HORIZON, TURBINE, LEADER = (110, 140, 190), (170, 24, 32), (205, 205, 210)
FIXED_POINT = 4  # bits
MAX_LABEL_ROWS = 8
Figure = tuple[int, np.ndarray]  # a number, and the pixels of the base, the hub and three tips


def drawn(
    size: tuple[int, int], sky: np.ndarray | None, horizon: np.ndarray, figures: Sequence[Figure]
) -> np.ndarray:
    """Hidden parts are drawn too: they are those over the tinted land."""
    page = np.full((size[1], size[0], 3), PAPER, np.uint8)
    width = max(round(size[0] / 1400), 1)

    def line(points: np.ndarray, colour: tuple[int, int, int], width: int = width) -> None:
        fixed = np.round(points.clip(-1e5, 1e5) * 2**FIXED_POINT).astype(np.int32)
        cv2.polylines(page, [fixed], False, colour, width, cv2.LINE_AA, FIXED_POINT)

    if sky is not None:
        land = (cv2.resize((sky * 255).astype(np.uint8), size) < 128).view(np.uint8)
        edge = cv2.morphologyEx(land, cv2.MORPH_GRADIENT, np.ones((width + 1, width + 1), np.uint8))
        page[land > 0], page[edge > 0] = LAND, SKYLINE
    line(horizon[np.abs(horizon).max(axis=1) < 1e5], HORIZON)
    figures = [f for f in figures if np.abs(f[1]).max() < 1e5 and 0 <= f[1][1, 0] < size[0]]
    size_px = max(size[0] // 110, 11)
    lowest = min((points[2, 1] for _, points in figures), default=0) - 2.2 * size_px
    lowest, free_from = max(lowest, 4 * size_px), [-np.inf] * MAX_LABEL_ROWS
    labels = []
    for number, (base, hub, *tips) in sorted(figures, key=lambda figure: figure[1][2, 0]):
        label = np.asarray(lettered(str(number), size_px, TURBINE))
        left = int(np.clip(tips[0][0] - label.shape[1] / 2, 0, size[0] - label.shape[1]))
        row = next((row for row, start in enumerate(free_from) if left >= start), None)
        if row is not None and (top := int(lowest - row * len(label))) >= 0:
            free_from[row] = left + label.shape[1]
            line(np.array([(tips[0][0], top + len(label)), tips[0]]), LEADER, 1)
            labels.append((top, left, label))
        for end in (base, *tips):
            line(np.array([hub, end]), TURBINE)
    for top, left, label in labels:
        under = page[top : top + len(label), max(left, 0) : left + label.shape[1]]
        alpha = label[: len(under), : under.shape[1], 3:] / 255
        under[:] = PAPER + np.subtract(TURBINE, PAPER) * alpha
    return page
