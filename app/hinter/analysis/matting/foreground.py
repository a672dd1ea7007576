"""Finds a body's own colour in the pixels that it shares with the background.

It is Blur-Fusion (Forte and Pitié, 2021): smooth guesses at both colours, and then the part of
each pixel that those do not explain goes to the foreground in the measure of its alpha.
"""

import cv2
import numpy as np

from hinter.analysis.matting.tiles import CELL_PX, cells_of, tiles_over
from hinter.analysis.motion.flow import spread
from hinter.core.images import size_of

NEAR_PX = 7  # the window of the second guess


def foreground_colour(rgb: np.ndarray, alpha: np.ndarray, out: np.ndarray) -> None:
    """Writes the mixed pixels to `out`, with the background taken out. All three are bytes."""
    height, width = alpha.shape
    mixed = cv2.inRange(alpha, 1, 254)
    padded = np.pad(mixed, [(0, -height % CELL_PX), (0, -width % CELL_PX)])
    for tile in tiles_over(cells_of(padded)):
        own = _unmixed(rgb[tile.pixels], alpha[tile.pixels])
        np.copyto(out[tile.pixels], own, where=mixed[tile.pixels][..., None] > 0)


def _unmixed(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    seen = rgb.astype(np.float32)
    share = alpha / np.float32(255)
    rest = 1 - share
    front = cv2.resize(spread(seen, share**4, 1), size_of(rgb))
    behind = cv2.resize(spread(seen, rest**4, 1), size_of(rgb))
    front = _explained(seen, share, front, behind)
    front, behind = (
        cv2.blur(colour * weight[..., None], (NEAR_PX, NEAR_PX))
        / (cv2.blur(weight, (NEAR_PX, NEAR_PX))[..., None] + 1e-6)
        for colour, weight in ((front, share + 1e-3), (behind, rest + 1e-3))
    )
    return np.clip(_explained(seen, share, front, behind) + 0.5, 0, 255).astype(np.uint8)


def _explained(
    seen: np.ndarray, share: np.ndarray, front: np.ndarray, behind: np.ndarray
) -> np.ndarray:
    share = share[..., None]
    return front + share * (seen - behind - share * (front - behind))
