"""Reads exposure, tint, ambient light and grain from a frame, and from nothing before it."""

from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.colour import LUMINANCE, linear_from_srgb
from hinter.core.images import resized

SIZE = (16, 10)
WELL_EXPOSED = 0.2  # mean linear luminance
TINT, REFLECTED = 0.45, 0.55  # the shares of the picture's colour cast, and of its pattern
FROM_ABOVE = np.linspace(1.3, 0.7, SIZE[1], dtype=np.float32)[:, None, None]
LINEAR = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
# Cancels smooth shading, and turns noise of deviation 1 into 6 (Immerkær, 1996).
ROUGHNESS = np.outer((1, -2, 1), (1, -2, 1)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Light:
    """What the picture says of the light that objects stand in."""

    exposure: tuple[float, ...] = (1.0, 1.0, 1.0)  # for red, green and blue
    surroundings: np.ndarray | None = None  # tiny, linear and about 1: what comes from each side
    grain: float = 0.0  # the deviation of sRGB levels from 0 to 1


EVEN_SURROUNDINGS = np.tile(FROM_ABOVE, (1, SIZE[0], 4))


def light_of(rgb: np.ndarray) -> Light:
    """From a small copy of the frame."""
    seen = LINEAR[resized(rgb, SIZE)] + np.float32(1e-3)
    luminance = seen @ LUMINANCE.astype(np.float32)
    mean = float(luminance.mean())
    # Bright, pale things show the light's colour. Grass and blue sky show their own.
    weights = luminance * (seen.min(axis=2) / seen.max(axis=2)) ** 2
    cast = (seen * weights[..., None]).sum(axis=(0, 1))
    tint = np.clip(1 + TINT * (cast / (cast @ LUMINANCE) - 1), 0.7, 1.3)
    level = min((mean / WELL_EXPOSED) ** 0.7, 1.1)
    pattern = np.minimum(0.5 * (seen + luminance[..., None]) / mean, 4)
    surroundings = cv2.cvtColor((1 + REFLECTED * (pattern - 1)) * FROM_ABOVE, cv2.COLOR_RGB2RGBA)
    return Light(tuple((level * tint).tolist()), surroundings)


def grain_of(image: np.ndarray) -> float:
    """From strips across the frame. The median passes over edges."""
    rows = np.linspace(0, max(len(image) - 3, 0), 24).astype(int)[:, None] + np.arange(3)
    strips = cv2.cvtColor(image[rows.ravel().clip(max=len(image) - 1)], cv2.COLOR_RGB2GRAY)
    rough = cv2.filter2D(strips, cv2.CV_32F, ROUGHNESS)[1::3]
    return float(np.median(np.abs(rough))) / 0.6745 / 6 / 255
