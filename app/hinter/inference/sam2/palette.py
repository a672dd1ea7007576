"""A thing's colours, which tell it from an unrelated one that the network takes for it."""

import numpy as np

from hinter.inference.sam2.crop import CropMask

BINS = 12  # for each channel
SAMPLED_SIZE = (96, 96)
LEAST_BIN_SHARE = 0.005  # of the thing's pixels. Fewer are its outline, mixed with what is behind
LEAST_KNOWN_SHARE = 0.4


def palette_of(image: np.ndarray, mask: CropMask) -> np.ndarray:
    """Returns a cube of booleans, by red, green and blue. It allows for some change of light."""
    counts = _histogram(image, mask)
    padded = np.pad(counts > LEAST_BIN_SHARE * counts.sum(), 1)
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3, 3)).max(axis=(3, 4, 5))


def has_colours_of(palette: np.ndarray, image: np.ndarray, mask: CropMask) -> bool:
    """A part of the thing passes too."""
    counts = _histogram(image, mask)
    return bool(counts[palette].sum() >= LEAST_KNOWN_SHARE * counts.sum())


def _histogram(image: np.ndarray, mask: CropMask) -> np.ndarray:
    bounds = mask.bounds or mask.crop
    pixels = bounds.scaled(image, SAMPLED_SIZE)[mask.over(bounds, SAMPLED_SIZE) > 0]
    return np.histogramdd(pixels, BINS, [(0, 256)] * 3)[0]
