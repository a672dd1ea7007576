"""Keeps anchors calm: a filter for their position, and a fade for their presence."""

import math

import numpy as np


class OneEuro:
    """A low-pass filter that opens up with speed (Casiez, Roussel and Vogel, 2012)."""

    def __init__(self, rest_hz: float, hz_per_speed: float) -> None:
        self._rest_hz = rest_hz
        self._hz_per_speed = hz_per_speed
        self._value: np.ndarray | None = None
        self._speed: np.ndarray | float = 0.0

    def reset(self) -> None:
        self._value = None
        self._speed = 0.0

    def __call__(self, value: np.ndarray, elapsed_s: float) -> np.ndarray:
        if self._value is None:
            self._value = value
        elif elapsed_s > 0:
            change = value - self._value
            self._speed += (change / elapsed_s - self._speed) * _gain(1.5, elapsed_s)
            cutoff_hz = self._rest_hz + self._hz_per_speed * float(np.linalg.norm(self._speed))
            self._value = self._value + change * _gain(cutoff_hz, elapsed_s)
        return self._value


def _gain(cutoff_hz: float, elapsed_s: float) -> float:
    return 1 - math.exp(-2 * math.pi * cutoff_hz * elapsed_s)


class Fade:
    """Whole at once on the first sighting. After that it fades, and rides out a brief miss."""

    HOLD_S, FADE_S = 0.2, 0.4

    def __init__(self) -> None:
        self._level: float | None = None

    @property
    def opacity(self) -> float:
        return min(self._level or 0.0, 1.0)

    def update(self, present: bool, elapsed_s: float) -> None:
        top = 1 + self.HOLD_S / self.FADE_S
        if self._level is None:
            self._level = top if present else None
        else:
            step = max(elapsed_s, 0.0) / self.FADE_S
            self._level = min(max(self._level + (step if present else -step), 0.0), top)
