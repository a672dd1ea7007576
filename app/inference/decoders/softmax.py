"""Logits of classes that exclude each other."""

import numpy as np

from app.inference.decoders.sigmoid import confidence_from_logit


def decode(planes: np.ndarray, channels: list[int], size: tuple[int, int]) -> np.ndarray:
    weights = np.exp(planes - planes.max(axis=0))
    chosen = weights[channels].sum(axis=0)
    others = np.delete(weights, channels, axis=0).sum(axis=0)
    return confidence_from_logit(np.log((chosen + 1e-12) / (others + 1e-12)), size)
