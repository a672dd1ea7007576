"""Tells whether a keyframe's picture, once it is warped, is still the picture that is seen."""

import cv2
import numpy as np

WITHIN = np.ones((3, 3), np.uint8)  # A colour may be found a pixel of the working image away.
NOISE_LEVELS = 14
PATCH_PX = 5
CHANGED_SHARE = 0.5  # of any one patch


def agrees(warped: np.ndarray, seen: np.ndarray, region: np.ndarray) -> bool:
    """Compares two working images, or like parts of them, where `region` is not 0."""
    beyond = cv2.max(
        cv2.subtract(seen, cv2.dilate(warped, WITHIN)),
        cv2.subtract(cv2.erode(warped, WITHIN), seen),
    )
    same = cv2.inRange(beyond, (0, 0, 0), (NOISE_LEVELS,) * 3)  # type: ignore[call-overload]
    changed = cv2.bitwise_not(same, mask=region)
    patches = cv2.blur(changed, (PATCH_PX, PATCH_PX), borderType=cv2.BORDER_CONSTANT)
    return bool(patches.max() < 255 * CHANGED_SHARE)
