"""Closed-form matting (Levin, Lischinski and Weiss, 2008), solved by conjugate gradients."""

import cv2
import numpy as np

EPSILON = 3e-5
PRIOR_WEIGHT = 0.04  # holds alpha to the mask where colour says nothing
ITERATIONS = 35
WINDOW = 9  # pixels, three by three


def closed_form(rgb: np.ndarray, prior: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Gives alpha from 0 to 1, which differs from `prior` only where `unknown` is true."""
    width = prior.shape[1]
    is_centre = cv2.dilate(unknown.astype(np.uint8), np.ones((3, 3)))
    rows, columns = np.nonzero(is_centre[1:-1, 1:-1])
    offsets = (np.arange(3)[:, None] * width + np.arange(3)).ravel()
    pixels, windows = np.unique((rows * width + columns)[:, None] + offsets, return_inverse=True)
    colours = (rgb.reshape(-1, 3)[pixels] / 255)[windows]
    colours -= colours.mean(1, keepdims=True)
    covariance = colours.mT @ colours / WINDOW + EPSILON * np.eye(3)
    affinity = (1 + colours @ np.linalg.inv(covariance) @ colours.mT) / WINDOW
    laplacians = (np.eye(WINDOW) - affinity).astype(np.float32)
    is_free = unknown.ravel()[pixels]

    def laplacian(values: np.ndarray) -> np.ndarray:
        parts = np.einsum("wij,wj->wi", laplacians, values.astype(np.float32)[windows])
        return np.bincount(windows.ravel(), parts.ravel(), len(pixels)) * is_free

    alpha = prior.ravel()[pixels].astype(np.float64)
    direction = residual = -laplacian(alpha)
    for _ in range(ITERATIONS):
        product = laplacian(direction) + PRIOR_WEIGHT * direction
        size = residual @ residual + 1e-12
        step = size / (direction @ product + 1e-12)
        alpha += step * direction
        residual = residual - step * product
        direction = residual + residual @ residual / size * direction
    solved = prior.astype(np.float32).ravel()
    solved[pixels] = alpha.clip(0, 1)
    return solved.reshape(prior.shape)
