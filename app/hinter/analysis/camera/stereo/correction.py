"""Gives a frame's depth the track's scale, and the distances that parallax has found."""

import cv2
import numpy as np

from hinter.analysis.camera.keyframe_depth import GAINS, seen_from
from hinter.analysis.camera.pose_estimate import PoseEstimate
from hinter.analysis.depth.depth import Depth
from hinter.analysis.depth.fusion import fused
from hinter.analysis.depth.ground import Ground
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.sharpen import sharpened
from hinter.analysis.nearness import inverse_of
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import halved, size_of

DENSE_UNCERTAINTY = 0.015
NEWCOMER = (
    1.12,
    1.25,
)  # so many times nearer than stereo has it: perhaps a dog has come, and surely
GAIN_SIGMA_CELLS = 4.0  # of 4 × 4 pixels
GUESS_WEIGHT = 0.02  # So far from any stereo, the guess stays as it is.
AROUND = np.ones((13, 13), np.uint8)


def corrected(
    depth: Depth, estimate: PoseEstimate, camera: Camera, guide: np.ndarray | None
) -> Depth:
    """`guide` is the working image, if steps are to take its edges."""
    guessed = inverse_of(depth.background.confidence) / np.float32(depth.unit_m)
    fit = fused(guessed, estimate.sparse, estimate.gain)
    inverse = fit.inverse
    lens = camera.projection.resized(size_of(guessed))
    uncertainty = np.full((1, 1), fit.uncertainty, np.float32)
    if estimate.keyframe_depths:
        unscaled = Camera(lens, space.pose(camera.rotation, camera.position / estimate.scale))
        dense = seen_from(unscaled, estimate.keyframe_depths) / np.float32(estimate.scale)
        share = _share_of(dense, inverse)
        inverse = inverse * _gain_toward(dense, inverse, share)
        inverse = inverse + share * (dense - inverse)
        uncertainty = fit.uncertainty + (DENSE_UNCERTAINTY - fit.uncertainty) * halved(share)
    nearness = inverse / (1 + inverse)
    bodies = depth.body_distances
    ground = None
    if estimate.keyframe_depths and guide is not None:
        nearness = sharpened(nearness, guide)
    if estimate.ground_point is not None:
        height_m = float((camera.position - estimate.ground_point) @ estimate.up)
        ground = Ground(estimate.up @ camera.rotation, height_m)
    if bodies is not None:
        bodies = fit.law(bodies * np.float32(depth.unit_m))
    return Depth(Mask(nearness), bodies, 1.0, ground, depth.scaled_by, uncertainty)


def _gain_toward(dense: np.ndarray, guessed: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Continues stereo's correction of the guess into its gaps, or their rims would be steps."""
    both = (halved(halved(share * one)) for one in (dense, guessed))
    found, expected = (cv2.GaussianBlur(one, (0, 0), GAIN_SIGMA_CELLS) for one in both)
    prior = GUESS_WEIGHT * float(guessed.mean()) + 1e-9
    return cv2.resize(np.clip((found + prior) / (expected + prior), *GAINS), size_of(guessed))


def _share_of(dense: np.ndarray, guessed: np.ndarray) -> np.ndarray:
    """Stereo holds what stood still. The network keeps its say where it sees a nearer thing."""
    known = (dense > 0).astype(np.float32)
    nearer = guessed / np.maximum(cv2.dilate(dense, AROUND), 1e-6)
    is_old = np.clip((NEWCOMER[1] - nearer) / (NEWCOMER[1] - NEWCOMER[0]), 0, 1)
    return known * np.clip(2 * cv2.blur(known, (3, 3)) - 1, 0, 1) * is_old
