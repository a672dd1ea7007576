"""Looks at small bodies again in a close-up, in which the network finds their hands and feet."""

from collections.abc import Callable

import cv2
import numpy as np

from hinter.core.images import size_at_most, size_of
from hinter.inference.sam2.crop import Crop

MARGIN = 0.15  # of the bodies' longer side
# By the close-up's share of the frame: its say fades out, since a sudden end would show.
SAY = (0.3, 0.4), (1.0, 0.0)
PIXELS = 640 * 360


def with_close_up(
    network: Callable[[np.ndarray], np.ndarray], rgb: np.ndarray, confidence: np.ndarray
) -> np.ndarray:
    """`network` gives a picture's confidence, as it gave this one for the whole frame."""
    frame_size = size_of(rgb)
    size = size_at_most(frame_size, PIXELS)
    whole = cv2.resize(confidence, size)
    left, top, width, height = cv2.boundingRect((whole > 0.5).view(np.uint8))
    crop = Crop(left, top, left + width, top + height).with_margin(size, MARGIN)
    say = float(np.interp(crop.area / whole.size, *SAY))
    if not (width and say):
        return confidence
    corners = np.reshape(crop, (2, 2)) * np.divide(frame_size, size)
    in_frame = Crop(*corners.round().astype(int).ravel().tolist())
    found = network(np.ascontiguousarray(in_frame.of(rgb)))
    inside = crop.of(whole)
    inside += say * (cv2.resize(found, crop.size) - inside)
    return whole
