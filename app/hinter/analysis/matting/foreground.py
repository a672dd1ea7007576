"""Finds a body's own colour in the pixels that it shares with the background.

It is Blur-Fusion (Forte and Pitié, 2021): smooth guesses at both colours, and then the part of
each pixel that those do not explain goes to the foreground in the measure of its alpha.
"""

import cv2
import numpy as np

from hinter.analysis.matting.tiles import CELL_PX, cells_of, tiles_over
from hinter.analysis.motion.flow import spread
from hinter.core.images import as_shares

NEAR_PX = 7  # the window of the second guess


def foreground_colour(rgb: np.ndarray, alpha: np.ndarray, out: np.ndarray) -> None:
    """Writes the mixed pixels to `out`, with the background taken out. All three are bytes."""
    height, width = alpha.shape
    mixed = cv2.inRange(alpha, 1, 254)
    padded = np.pad(mixed, [(0, -height % CELL_PX), (0, -width % CELL_PX)])
    for tile in tiles_over(cells_of(padded), margin=1):
        rows, columns = np.nonzero(mixed[tile.pixels])
        out[tile.pixels][rows, columns] = _unmixed(
            rgb[tile.pixels], alpha[tile.pixels], (rows, columns)
        )


def _unmixed(rgb: np.ndarray, alpha: np.ndarray, at: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Gives the foreground's colours at those rows and columns."""
    colours = rgb.astype(np.float32)
    shares = as_shares(alpha)
    seen = colours[at]
    share = shares[at][:, None]
    # Every second pixel is sample enough for the smooth guesses.
    front, behind = (
        spread(colours[::2, ::2], side[::2, ::2] ** 4, 0)[at[0] // 2, at[1] // 2]
        for side in (shares, 1 - shares)
    )
    colours[at] = _explained(seen, share, front, behind)
    weighted = cv2.merge([*(plane * shares for plane in cv2.split(colours)), shares])
    sums = cv2.blur(weighted, (NEAR_PX, NEAR_PX))[at]
    front = sums[:, :3] / sums[:, 3:]
    return np.clip(_explained(seen, share, front, behind) + 0.5, 0, 255).astype(np.uint8)


def _explained(
    seen: np.ndarray, share: np.ndarray, front: np.ndarray, behind: np.ndarray
) -> np.ndarray:
    return front + share * (seen - behind - share * (front - behind))
