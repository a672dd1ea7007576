"""Moves small images by the homography of the camera's rotation."""

import cv2
import numpy as np

from hinter.core.camera import scaling
from hinter.core.images import size_of


def largest_move_px(warp: np.ndarray, size: tuple[int, int]) -> float:
    corners = np.array([[(0, 0), (size[0], 0), (0, size[1]), size]], float)
    return cv2.norm(cv2.perspectiveTransform(corners, warp), corners, cv2.NORM_INF)


def turned(
    image: np.ndarray, to_source: np.ndarray, scale: float, outside: float | None = None
) -> np.ndarray:
    """Warps an image that is `scale` times the size that the homography is for.

    The border's own values go on for a pixel, and beyond that too unless `outside` is given.
    """
    warp = scaling(scale, scale) @ to_source @ scaling(1 / scale, 1 / scale)
    size = size_of(image)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    if outside is None:
        return cv2.warpPerspective(image, warp, size, None, flags, cv2.BORDER_REPLICATE)
    warp[:2] += warp[2]
    padded = cv2.copyMakeBorder(image, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    return cv2.warpPerspective(padded, warp, size, None, flags, borderValue=outside)
