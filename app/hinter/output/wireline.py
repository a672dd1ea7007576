"""A wireline: numbered turbines that face the viewer with one blade up, over the land."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hinter.loaders.titles import lettered

PAPER, LAND, SKYLINE, RIDGE = (255, 255, 255), (226, 234, 222), (70, 128, 70), (130, 165, 130)
HORIZON, LEADER = (110, 140, 190), (205, 205, 210)
STATUS_COLOURS = {"proposed": (170, 24, 32), "consented": (24, 90, 190), "built": (40, 40, 44)}
HIDDEN_INK = 0.25  # of a turbine's colour, for its part that the earth hides
FIXED_POINT = 4  # bits
MAX_LABEL_ROWS = 8
FAR_PX = 1e5
Colour = tuple[int, ...]


class Figure(NamedTuple):
    number: int
    status: str
    pixels: np.ndarray  # of the base, the hub and three tips
    hidden_below_px: float


class Parts(NamedTuple):
    size: tuple[int, int]
    sky: np.ndarray | None
    horizon: np.ndarray
    ridges: Sequence[np.ndarray]
    figures: Sequence[Figure]


class Label(NamedTuple):
    text: str
    colour: Colour
    left_top: tuple[int, int]


def drawn(parts: Parts) -> np.ndarray:
    page, labels = unlabelled(parts)
    for text, colour, (left, top) in labels:
        label = np.asarray(lettered(text, label_px(parts), colour))  # type: ignore[arg-type]
        under = page[top : top + len(label), left : left + label.shape[1]]
        alpha = label[: len(under), : under.shape[1], 3:] / 255
        under[:] = PAPER + np.subtract(colour, PAPER) * alpha
    return page


def label_px(parts: Parts) -> int:
    return max(parts.size[0] // 110, 11)


def unlabelled(parts: Parts) -> tuple[np.ndarray, list[Label]]:
    """Hidden parts are drawn too, over the tinted land: faintly, where terrain hides them."""
    size = parts.size
    page, width = np.full((size[1], size[0], 3), PAPER, np.uint8), max(round(size[0] / 1400), 1)

    def line(points: np.ndarray, colour: Colour, width: int = width) -> None:
        fixed = np.round(points.clip(-FAR_PX, FAR_PX) * 2**FIXED_POINT).astype(np.int32)
        cv2.polylines(page, [fixed], False, colour, width, cv2.LINE_AA, FIXED_POINT)

    if parts.sky is not None:
        land = (cv2.resize((parts.sky * 255).astype(np.uint8), size) < 128).view(np.uint8)
        page[land > 0] = LAND
        if not parts.ridges:
            around = np.ones((width + 1, width + 1), np.uint8)
            page[cv2.morphologyEx(land, cv2.MORPH_GRADIENT, around) > 0] = SKYLINE
    for points, colour in ((parts.horizon, HORIZON), *((ridge, RIDGE) for ridge in parts.ridges)):
        for run in _runs(points, size):
            line(run, colour)
    figures = [
        f
        for f in parts.figures
        if np.abs(f.pixels).max() < FAR_PX and 0 <= f.pixels[1, 0] < size[0]
    ]
    labels = _labels(figures, parts)
    for figure in figures:
        (base, hub, *tips), colour = figure.pixels, STATUS_COLOURS[figure.status]
        if label := labels.get(figure.number):
            line(
                np.array([(tips[0][0], label.left_top[1] + 1.3 * label_px(parts)), tips[0]]),
                LEADER,
                1,
            )
        faint = tuple((LAND + HIDDEN_INK * np.subtract(colour, LAND)).astype(int).tolist())
        for end in (base, *tips):
            high, low = sorted((hub, end), key=lambda point: point[1])
            share = np.clip((figure.hidden_below_px - high[1]) / max(low[1] - high[1], 1e-6), 0, 1)
            if share < 1:
                line(np.array([high, low]), faint)
            if share > 0:
                line(np.array([high, high + share * (low - high)]), colour)
    return page, list(labels.values())


def _runs(points: np.ndarray, size: tuple[int, int]) -> Iterator[np.ndarray]:
    """The stretches of a line that are near the picture, and do not jump across it."""
    near = np.flatnonzero((np.abs(points) < 3 * max(size)).all(axis=1))
    jumps = (np.diff(near) > 1) | (np.abs(np.diff(points[near, 0])) > size[0] / 2)
    return (points[run] for run in np.split(near, np.flatnonzero(jumps) + 1) if len(run) > 1)


def _labels(figures: Sequence[Figure], parts: Parts) -> dict[int, Label]:
    size_px = label_px(parts)
    lowest = min((figure.pixels[2, 1] for figure in figures), default=0) - 2.2 * size_px
    lowest, free_from = max(lowest, 4 * size_px), [-np.inf] * MAX_LABEL_ROWS
    labels = {}
    for number, status, pixels, _ in sorted(figures, key=lambda figure: figure.pixels[2, 0]):
        width, height = lettered(str(number), size_px, PAPER).size
        left = int(np.clip(pixels[2, 0] - width / 2, 0, max(parts.size[0] - width, 0)))
        row = next((row for row, start in enumerate(free_from) if left >= start), None)
        if row is not None and (top := int(lowest - row * height)) >= 0:
            free_from[row] = left + width
            labels[number] = Label(str(number), STATUS_COLOURS[status], (left, top))
    return labels
