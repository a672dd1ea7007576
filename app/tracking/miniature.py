"""The small copies of a frame that tracking and mask work share."""

from dataclasses import dataclass

import cv2
import numpy as np

from app.frame import Frame, resized, size_of, size_with_area

PIXELS = 320 * 180
MIN_SIDE_PX = 64  # DIS needs room for its patches
MAX_SIDE_PX = 1024


@dataclass(frozen=True, eq=False)
class Miniature:
    rgb: np.ndarray
    grey: np.ndarray
    pixel_from_ray: np.ndarray

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.grey)


def miniature_of(frame: Frame) -> Miniature:
    size = np.clip(size_with_area(frame.size, PIXELS, 4), MIN_SIDE_PX, MAX_SIDE_PX).tolist()
    rgb = resized(frame.image, (size[0], size[1]))
    lens = scaled(frame.intrinsics.pixel_from_ray(frame.size), np.divide(size, frame.size))
    return Miniature(rgb, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), lens)


def scaled(pixel_from_ray: np.ndarray, scale: np.ndarray | tuple[float, float]) -> np.ndarray:
    """The same lens for a resized picture."""
    x, y = scale
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]) @ pixel_from_ray


def homography(lens: np.ndarray, to_rotation: np.ndarray, from_rotation: np.ndarray) -> np.ndarray:
    """From pixels seen at one rotation of the camera to those seen at another."""
    return lens @ to_rotation.T @ from_rotation @ np.linalg.inv(lens)


def largest_move_px(warp: np.ndarray, size: tuple[int, int]) -> float:
    corners = np.array([[(0, 0), (size[0], 0), (0, size[1]), size]], float)
    return cv2.norm(cv2.perspectiveTransform(corners, warp), corners, cv2.NORM_INF)


def turned(
    image: np.ndarray, to_source: np.ndarray, scale: float, outside: float | None = None
) -> np.ndarray:
    """Warps an image that is `scale` times the size that the homography is for.

    The border's own values go on for a pixel, and beyond that too unless `outside` is given.
    """
    warp = scaled(to_source, (scale, scale)) @ scaled(np.eye(3), (1 / scale, 1 / scale))
    size, flags = size_of(image), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    if outside is None:
        return cv2.warpPerspective(image, warp, size, None, flags, cv2.BORDER_REPLICATE)
    warp[:2] += warp[2]
    padded = cv2.copyMakeBorder(image, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    return cv2.warpPerspective(padded, warp, size, None, flags, borderValue=outside)
