"""Seeded fractal noise, for the built-in landscape and the planets' surfaces."""

import cv2
import numpy as np


def fractal(
    rng: np.random.Generator,
    size: tuple[int, int],
    cells: tuple[int, int],
    octaves: int,
    falloff: float = 0.55,
) -> np.ndarray:
    """Noise of mean 0 and deviation 1 whose largest features number `cells` across and down."""
    total: np.ndarray = np.zeros((cells[1], cells[0]), np.float32)
    for octave in range(octaves):
        grid = (min(cells[0] << octave, size[0]), min(cells[1] << octave, size[1]))
        total = cv2.resize(total, grid, interpolation=cv2.INTER_CUBIC)
        total = total + rng.standard_normal(total.shape, np.float32) * falloff**octave
    total = cv2.resize(total, size, interpolation=cv2.INTER_CUBIC)
    return (total - total.mean()) / total.std()


def smoothstep(low: float, high: float, x: np.ndarray) -> np.ndarray:
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def ramp(x: np.ndarray, stops: dict[float, tuple[int, int, int]]) -> np.ndarray:
    """Colours for `x`, interpolated between rising stops."""
    channels = zip(*stops.values(), strict=True)
    return np.stack([np.interp(x, list(stops), c) for c in channels], -1).astype(np.float32)
