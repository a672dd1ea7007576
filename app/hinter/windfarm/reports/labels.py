"""Finds places for turbines' numbers, so that none overlaps another or a turbine."""

import numpy as np

RINGS = 14  # how far from its point a label may go, in label heights
DIRECTIONS = 12


def in_a_row(wanted: np.ndarray, pitch: float, start: float, end: float) -> np.ndarray:
    """Moves each as little as it can, to lie `pitch` from the next. Without room, it is NaN.

    It is an isotonic regression, by pooling adjacent violators.
    """
    order = np.argsort(wanted, kind="stable")
    room = int((end - start) / pitch)
    if len(order) > room:
        order = order[np.linspace(0, len(order) - 1, room).round().astype(int)]
    offsets = pitch * np.arange(len(order))
    pools: list[list[float]] = []
    for value in (wanted[order] - offsets).tolist():
        pools.append([value])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    fitted = np.array([np.mean(pool) for pool in pools for _ in pool])
    placed = np.full(len(wanted), np.nan)
    placed[order] = fitted.clip(start + pitch / 2, end - pitch * (len(order) - 0.5)) + offsets
    return placed


def beside(
    points: np.ndarray, size: tuple[float, float], low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Gives the middle of each point's label, within two corners. Without room, it is NaN."""
    turns = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    around = np.column_stack([np.cos(turns), np.sin(turns)])
    half = np.divide(size, 2)
    offsets = np.vstack([around * (1.6 * half + ring * half[1] * 2) for ring in range(RINGS)])
    placed = np.full(points.shape, np.nan)
    for index, point in enumerate(points):
        options = point + offsets
        is_free = ((options > low + half) & (options < high - half)).all(axis=1)
        for others, reach in ((points, 1.3 * half), (placed[:index], 2 * half)):
            is_free &= ~(np.abs(options[:, None] - others) < reach).all(axis=2).any(axis=1)
        if is_free.any():
            placed[index] = options[is_free.argmax()]
    return placed
