"""Probabilities or alpha, already from 0 to 1."""

import cv2
import numpy as np


def decode(planes: np.ndarray, channels: list[int], size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(np.clip(planes[channels].sum(axis=0), 0, 1), size)
