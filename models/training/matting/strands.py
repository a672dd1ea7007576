"""Grows hair and fur along an outline, with exact alpha."""

import cv2
import numpy as np

from models.training.skylines import fractal_noise

SUPERSAMPLING = 2
POINTS = 9  # along a strand
SUBPIXEL_BITS = 3
COMBED_SHARE = 0.55  # of coats, whose strands lie almost along the outline
LAYERS = 3  # of strands, each with a shade and an opacity of its own


def with_strands(
    rgb: np.ndarray, alpha: np.ndarray, rng: np.random.Generator, upper_only: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Strands take the colour beneath their roots. Both arrays are floats, and alpha ends at 1."""
    side = len(alpha)
    blurred = cv2.GaussianBlur(alpha, (0, 0), 4)
    outward = -np.dstack(np.gradient(blurred)[::-1])
    is_root = (blurred > 0.55) & (blurred < 0.85)
    is_root &= fractal_noise(rng, (side, side), (3, 6), 0.7) > rng.uniform(-0.8, 0.2)
    if upper_only:
        is_root &= outward[..., 1] < 0.02
    rows, columns = np.nonzero(is_root)
    if len(rows) < 20:
        return rgb, alpha
    length_px = np.exp(rng.uniform(np.log(7), np.log(70)))
    lean = rng.normal(0, 0.9) + rng.uniform(0, 1.2) * fractal_noise(rng, (side, side), (4, 9), 0.7)
    if rng.random() < COMBED_SHARE:
        lean = np.sign(lean) * rng.uniform(0.9, 1.4)
        length_px *= 1.5
    curl = np.exp(rng.uniform(np.log(0.05), np.log(0.45)))
    gravity = rng.uniform(0, 0.35) * (rng.random() < 0.5)
    density = np.exp(rng.uniform(np.log(0.5), np.log(10))) / length_px
    for _ in range(LAYERS):
        # Strands grow in locks, which share a course.
        per_lock = int(rng.integers(1, 9))
        locks = int(np.clip(density * len(rows) / per_lock, 2, 1200 / per_lock))
        chosen = rng.integers(len(rows), size=locks)
        at = rows[chosen], columns[chosen]
        heading = np.arctan2(outward[at][:, 1], outward[at][:, 0]) + np.clip(lean[at], -1.4, 1.4)
        turns = rng.normal(0, curl, (locks, POINTS)) + rng.normal(0, curl / 2, (locks, 1))
        angles = np.repeat(heading[:, None] + turns.cumsum(1), per_lock, 0)
        angles += rng.normal(0, 0.1, angles.shape) + rng.normal(0, 0.1, (len(angles), 1))
        steps = np.dstack([np.cos(angles), np.sin(angles) + gravity * np.arange(POINTS) / 2])
        steps /= np.linalg.norm(steps, axis=2, keepdims=True) + 1e-6
        steps *= length_px / POINTS * np.exp(rng.normal(0, 0.45, (len(angles), 1, 1)))
        roots = np.repeat(np.column_stack(at[::-1]), per_lock, 0)[:, None]
        points = (
            roots
            + rng.normal(0, rng.uniform(1, 4), roots.shape)
            + steps.cumsum(1)
            - 2 * steps[:, :1]
        )
        cover = _drawn(points, side, int(rng.choice([1, 1, 1, 1, 2]))) * rng.uniform(0.25, 1)
        shade = rgb * np.exp(rng.normal(0, 0.22)) + rng.uniform(0, 60) * (rng.random() < 0.15)
        joined = alpha + cover * (1 - alpha)
        rgb = rgb + (shade - rgb) * (cover / np.maximum(joined, 1e-3))[..., None]
        alpha = joined
    return rgb, alpha


def _drawn(points: np.ndarray, side: int, thickness: int) -> np.ndarray:
    """How much of each pixel the lines cover."""
    canvas = np.zeros((SUPERSAMPLING * side,) * 2, np.uint8)
    fixed = np.round(points * SUPERSAMPLING * 2**SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(canvas, list(fixed), False, 255, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
