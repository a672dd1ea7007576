"""Independent logits, one channel a class."""

import cv2
import numpy as np


def decode(planes: np.ndarray, channels: list[int], size: tuple[int, int]) -> np.ndarray:
    return confidence_from_logit(planes[channels].max(axis=0), size)


def confidence_from_logit(logit: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Scaling before the sigmoid keeps an edge's place between two coarse cells.
    return 1 / (1 + cv2.exp(-np.clip(cv2.resize(logit, size), -30, 30)))
