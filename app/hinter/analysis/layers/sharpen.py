"""Moves the steps in a depth map onto the picture's edges.

A network blurs a step over several pixels. Across one, the map is read as a mask of the nearer
side, and refined like any other. Slopes are left alone, or the picture's texture would get in.
"""

import cv2
import numpy as np

from hinter.analysis.layers import refine
from hinter.core.images import size_of
from hinter.core.layers import Refining
from hinter.core.noise import smoothstep

ACROSS, AROUND = (np.ones((side, side), np.uint8) for side in (13, 29))  # working pixels
# The rise across a pixel over that around it is 1 at a clean step, and 0.43 on an even slope.
STEP_SHARES = (0.55, 0.7)
STEP_RISES = (0.05, 0.1)  # of the distance
FIT = Refining(1.5, wary=True)


def sharpened(nearness: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    far = cv2.erode(nearness, ACROSS)
    near = cv2.dilate(nearness, ACROSS)
    rise = near - far + 1e-9
    around = cv2.morphologyEx(nearness, cv2.MORPH_GRADIENT, AROUND) + 1e-9
    is_step = smoothstep(*STEP_SHARES, rise / around)
    is_step *= smoothstep(*STEP_RISES, rise / (near * (1 - far) + 1e-9))
    fit = cv2.resize(refine.coefficients(FIT, (nearness - far) / rise, rgb), size_of(nearness))
    nearer = np.einsum("yxc,yxc->yx", fit[..., :3], rgb) / 255 + fit[..., 3]
    snapped = far + rise * smoothstep(0.3, 0.7, nearer)
    return nearness + cv2.blur(is_step, (5, 5)) * (snapped - nearness)
