"""Generated outlines with exact alpha: bodies, slats, ironwork and trees."""

import cv2
import numpy as np

from models.training.skylines import fractal_noise

SUPERSAMPLING = 2
Rng = np.random.Generator


def body(rng: Rng, side: int) -> np.ndarray:
    """A rounded or angular solid, perhaps with limbs, fingers and handles."""
    canvas = _canvas(side)
    size = len(canvas)
    if rng.random() < 0.55:
        field = fractal_noise(rng, (size, size), (3, 6, 12, 24), rng.uniform(0.15, 0.6))
        canvas[field > np.quantile(field[::8, ::8], rng.uniform(0.4, 0.75))] = 255
    else:
        for _ in range(rng.integers(1, 5)):
            corners = rng.uniform(0.2, 0.8, 2) + rng.normal(0, 0.2, (rng.integers(3, 7), 2))
            cv2.fillConvexPoly(canvas, cv2.convexHull((size * corners).astype(np.int32)), 255)
    inside = np.argwhere(canvas[::8, ::8])[:, ::-1] * 8
    for start in rng.choice(inside, rng.integers(0, 6)) if len(inside) else ():
        girth = np.exp(rng.uniform(np.log(4), np.log(50)))
        angle = rng.uniform(0, 2 * np.pi)
        end = _stroke(canvas, start, angle, size * rng.uniform(0.1, 0.5), girth)
        if rng.random() < 0.4:
            for spread in np.linspace(-1, 1, 5) * rng.uniform(0.3, 0.9):
                _stroke(canvas, end, angle + spread, girth * rng.uniform(1.5, 2.4), girth / 3.5)
        elif rng.random() < 0.3:
            axes = (girth * rng.uniform(1.5, 4, 2)).astype(int).tolist()
            cv2.ellipse(canvas, end.astype(int).tolist(), axes, 0, 0, 360, 255, int(girth / 2))
    return _alpha(canvas)


def openwork(rng: Rng, side: int) -> np.ndarray:
    """Slats, a mesh or scrolls of iron within a frame, seen at an angle."""
    canvas = _canvas(side)
    size = len(canvas)
    pitch = int(np.exp(rng.uniform(np.log(16), np.log(110))))
    width = max(int(pitch * rng.uniform(0.12, 0.75)), 3)
    kind = rng.random()
    if kind < 0.65:
        is_bar = np.arange(size) % pitch < width
        canvas[is_bar] = 255
        if kind < 0.2 and width < pitch / 2:
            canvas[:, is_bar] = 255
    else:
        for _ in range(int(min(1.5 * (size / pitch) ** 2, 400)) + 6):
            centre = rng.integers(size, size=2).tolist()
            axes = (pitch * rng.uniform(0.3, 1.1, 2)).astype(int).tolist()
            turn_deg = rng.uniform(0, 360)
            cv2.ellipse(canvas, centre, axes, turn_deg, 0, 250, 255, max(width // 4, 3))
    cv2.rectangle(canvas, (0, 0), (size, size), 255, int(rng.integers(10, 90)))
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    corners = np.roll(square - 0.5, rng.integers(4), 0) * rng.uniform(0.5, 1.2, 2)
    corners += rng.normal(0.5, 0.15, 2) + rng.normal(0, 0.07, (4, 2))
    warp = cv2.getPerspectiveTransform(size * square, (size * corners).astype(np.float32))
    return _alpha(cv2.warpPerspective(canvas, warp, (size, size)))


def trees(rng: Rng, side: int) -> np.ndarray:
    """Branches, bare or with leaves, over a stretch of land."""
    canvas = _canvas(side)
    size = len(canvas)
    tips: list[np.ndarray] = []

    def branch(start: np.ndarray, angle: float, length: float, girth: float, forks: int) -> None:
        end = _stroke(canvas, start, angle, length, girth)
        if forks < 4:
            tips.append(end)
        for turn in rng.normal((-0.45, 0.45), 0.3) if forks else ():
            branch(end, angle + turn, length * rng.uniform(0.55, 0.85), girth * 0.65, forks - 1)

    for _ in range(rng.integers(1, 4)):
        foot = size * np.array([rng.uniform(0, 1), rng.uniform(0.85, 1.1)])
        upward = rng.normal(-np.pi / 2, 0.3)
        branch(foot, upward, size * rng.uniform(0.15, 0.3), rng.uniform(6, 26), 6)
    alpha = _alpha(canvas)
    if rng.random() < 0.85:
        leaf_px = np.exp(rng.uniform(np.log(1.5), np.log(12)))
        count = int(min(rng.uniform(0.15, 1.2) * (size / leaf_px) ** 2 / 4, 9000))
        centres = rng.choice(tips, count) + rng.normal(0, rng.uniform(8, 35), (count, 2))
        angles = rng.uniform(0, np.pi, count)
        along = np.column_stack([np.cos(angles), np.sin(angles)]) * leaf_px
        across = along[:, ::-1] * (1, -1) * rng.uniform(0.25, 0.7)
        leaves = centres[:, None] + np.stack([along, across, -along, -across], 1)
        for some in np.array_split(leaves.astype(np.int32), 24):  # one call leaves overlaps empty
            cv2.fillPoly(canvas, list(some), 255)
        alpha = _alpha(canvas)
    crowns = fractal_noise(rng, (side, side), (4, 8, 16, 32, 64, 128), rng.uniform(0.6, 1.1))
    depth = np.linspace(-1, 1, side)[:, None] * rng.uniform(1.5, 4) - rng.uniform(0, 2)
    return np.maximum(alpha, np.clip(5 * (crowns + depth), 0, 1)).astype(np.float32)


def _canvas(side: int) -> np.ndarray:
    return np.zeros((SUPERSAMPLING * side,) * 2, np.uint8)


def _alpha(canvas: np.ndarray) -> np.ndarray:
    side = len(canvas) // SUPERSAMPLING
    smooth = cv2.GaussianBlur(canvas, (3, 3), 0.6)
    return cv2.resize(smooth, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _stroke(
    canvas: np.ndarray, start: np.ndarray, angle: float, length: float, girth: float
) -> np.ndarray:
    """Draws a straight line, and gives its end."""
    end = start + length * np.array([np.cos(angle), np.sin(angle)])
    ends = start.astype(int).tolist(), end.astype(int).tolist()
    cv2.line(canvas, *ends, 255, max(round(girth), 1))
    return end
