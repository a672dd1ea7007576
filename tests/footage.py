"""Footage with known answers, made from any picture."""

import cv2
import numpy as np

from app import space
from app.frame import Frame, Intrinsics, size_of


def view(photo, rotation, size=(640, 360), fov_deg=45.0, photo_fov_deg=95.0, smooth=True):
    """What a turned camera sees of a wide photo."""
    lens = Intrinsics(fov_deg).pixel_from_ray(size)
    warp = Intrinsics(photo_fov_deg).pixel_from_ray(size_of(photo)) @ rotation @ np.linalg.inv(lens)
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
    return cv2.warpPerspective(photo, warp, size, flags=flags, borderMode=cv2.BORDER_REFLECT)


def shaky_pan(frames, span_deg=30.0, shake_deg=0.25, seed=0):
    """Out and back, ending exactly where it began."""
    rng = np.random.default_rng(seed)
    along = np.linspace(0, 1, frames)
    shake = cv2.GaussianBlur(rng.normal(0, 2 * shake_deg, (frames, 3)), (1, 5), 1.0)
    shake[[0, -1]] = 0
    headings = span_deg * (0.5 - 0.5 * np.cos(2 * np.pi * along)) - span_deg / 2
    return [space.rotation(h + s[0], s[1], s[2]) for h, s in zip(headings, shake, strict=True)]


def noisy(image, rng, sigma=4.0):
    return np.clip(image + rng.standard_normal(image.shape, np.float32) * sigma, 0, 255).astype(np.uint8)


def as_frames(images, fov_deg=45.0, epoch=1):
    for index, image in enumerate(images):
        yield Frame(image, index, index / 30, index / 30, Intrinsics(fov_deg), epoch)
