"""A head of loose hair before a busy wall, whose true alpha is known."""

import cv2
import numpy as np

from tests.footage import figure, textured
from tests.networks import LAND, PERSON

SIZE = (480, 272)
FINE = 4  # samples along a pixel


def alpha(shift_px=0):
    size = (FINE * SIZE[0], FINE * SIZE[1])
    x, y, radius = FINE * (240 + shift_px), FINE * 110, FINE * 42
    covered = figure(size, x, y, radius).astype(np.uint8) * 255
    rng = np.random.default_rng(0)
    for angle in rng.uniform(-2.9, -0.25, 70):
        length = radius * rng.uniform(1.25, 1.55)
        tip = x + length * np.cos(angle), y + 1.1 * length * np.sin(angle)
        cv2.line(covered, (x, y), np.round(tip).astype(int).tolist(), 255, 3)
    return cv2.resize(covered, SIZE, interpolation=cv2.INTER_AREA) / np.float32(255)


def front():
    return textured(SIZE, PERSON, 5, 8)


def picture(share):
    mixed = share[..., None] * front() + (1 - share[..., None]) * textured(SIZE, LAND, 1)
    return np.round(mixed).astype(np.uint8)


def is_mixed(share):
    return (share > 0.15) & (share < 0.85)
