"""Generated pictures of toys to pick, with their true masks."""

import cv2
import numpy as np

SIZE = (320, 180)


def lawn(seed=0, colour=(70, 130, 60)):
    noise = np.random.default_rng(seed).normal(0, 60, (*SIZE[::-1], 1))
    blotches = cv2.GaussianBlur(noise, (0, 0), 2)[..., None]
    return (colour + 2 * blotches).clip(0, 255).astype(np.uint8)


def with_toy(image, x, y=100, colour=(235, 60, 40)):
    """A bear's head with ears and eyes. Returns the picture, and the toy's mask."""
    image = image.copy()
    mask = np.zeros(image.shape[:2], np.uint8)
    for dx, dy, radius in ((0, 0, 26), (-20, -22, 10), (20, -22, 10)):
        cv2.circle(mask, (x + dx, y + dy), radius, 1, -1)
    image[mask > 0] = colour
    for dx in (-9, 9):
        cv2.circle(image, (x + dx, y - 5), 3, (40, 20, 20), -1)
    return image, mask > 0


def behind_wall(image, mask, left, right):
    image, mask = image.copy(), mask.copy()
    image[:, left:right] = lawn(5, (150, 150, 165))[:, left:right]
    mask[:, left:right] = False
    return image, mask


def iou(found, truth):
    either = np.count_nonzero(found | truth)
    return np.count_nonzero(found & truth) / either if either else 1.0
