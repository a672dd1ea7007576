"""Wraps one picture all round, so that a mirror has something to show.

Most of what a mirror shows lies behind the camera. That is guessed to be like what lies ahead.
"""

import cv2
import numpy as np

from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.colour import LUMINANCE
from hinter.core.images import resized

SIZE = (192, 96)
REACH_DEG, FADE_DEG = 55.0, 8.0  # above and below the horizon
# What is darker than a sky is trees or walls, and open light begins lower above those.
SKY_LEVEL, DARK_REACH_DEG = 0.3, 22.0
TILES = 4  # the picture and its mirror image in turn
HORIZON_LIMITS = (0.45, 0.85)  # of its height: a thinner strip would be stretched to streaks


def scenery_of(radiance: np.ndarray, camera: Camera) -> np.ndarray:
    """Returns an RGBA panorama with about the same horizon. The camera's world is level."""
    width, height = SIZE
    heading_deg = space.angles_deg(camera.rotation)[0]
    ahead = space.rotation(heading_deg)[:, 1] @ camera.rotation
    horizon = np.clip(camera.projection.places(ahead[None])[0, 1], *HORIZON_LIMITS)
    tiles = ((np.arange(width) + 0.5) / width - 0.5 - heading_deg / 360) * TILES + 0.5
    across = 1 - np.abs(tiles % 2 - 1)
    heights_deg = 90 - (np.arange(height) + 0.5) * 180 / height
    down = np.interp(heights_deg, (-REACH_DEG, 0, REACH_DEG), (1, horizon, 0))
    size = width // TILES, height // 2
    x, y = np.meshgrid(across * size[0] - 0.5, down * size[1] - 0.5)
    colour = cv2.remap(
        resized(radiance, size).astype(np.float32),
        x.astype(np.float32),
        y.astype(np.float32),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    levels = cv2.GaussianBlur(colour, (0, 0), 2) @ LUMINANCE
    top_deg = np.interp(levels, (0, SKY_LEVEL), (DARK_REACH_DEG, REACH_DEG))
    within_deg = np.minimum(top_deg - heights_deg[:, None], REACH_DEG + heights_deg[:, None])
    alpha = np.interp(within_deg, (-FADE_DEG, FADE_DEG), (0, 1))
    return np.dstack([colour, alpha]).astype(np.float32)
