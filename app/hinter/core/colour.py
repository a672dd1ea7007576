"""The sRGB curve of IEC 61966-2-1, on levels from 0 to 1."""

import numpy as np

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def linear_from_srgb(level: np.ndarray) -> np.ndarray:
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def srgb_from_linear(light: np.ndarray) -> np.ndarray:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def with_straight_alpha(pixels: np.ndarray) -> np.ndarray:
    """Changes 8-bit RGBA in place, whose alpha was multiplied in, in linear light."""
    partial = (pixels[..., 3] > 0) & (pixels[..., 3] < 255)
    colour, alpha = np.hsplit(pixels[partial] / 255, [3])
    pixels[partial, :3] = np.round(
        srgb_from_linear(linear_from_srgb(colour) / alpha).clip(0, 1) * 255
    )
    return pixels
