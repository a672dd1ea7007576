"""Tells travel from turning, and from zooming."""

import cv2
import numpy as np

from hinter.analysis.camera.slam import solvers
from hinter.core import space
from hinter.core.camera import Camera

MIN_POINTS = 20
PARALLAX_PX = 1.5
MOST = 80  # percent of the points: near things are often a small part of the view
EXPLAINED = 0.7  # of the rotation's error, that may be left once the camera can move
MIN_ZOOM = 0.025
ZOOM_PX = 0.6
MIN_DEPTH_RANGE = 1.5  # far over near. A flat view grows alike by walking too


def shows_travel(camera: Camera, points: np.ndarray, pixels: np.ndarray) -> bool:
    """Whether no turn of the camera, where it stands, brings the points to their pixels.

    A minority that moves may be a dog. It counts only if the depth prior explains it.
    """
    if len(points) < MIN_POINTS:
        return False
    lens = camera.projection
    toward = (points - camera.position) / camera.distances(points)[:, None]
    rays = lens.rays(pixels)
    errors_px = np.zeros(len(points))
    for _ in range(4):
        rotation = space.aligning(toward, rays, 1 / (1 + errors_px**2))
        errors_px = np.linalg.norm(toward @ rotation - rays, axis=1) * lens.focal_px
    half_px, most_px = np.percentile(errors_px, (50, MOST))
    if half_px > PARALLAX_PX or most_px < PARALLAX_PX:
        return bool(half_px > PARALLAX_PX)
    moved = solvers.refine_pose(Camera(lens, space.pose(rotation, camera.position)), points, pixels)
    left_px = solvers.reprojection_errors_px(moved, points, pixels)
    return bool(np.percentile(left_px, MOST) < EXPLAINED * most_px)


def shows_zoom(before: np.ndarray, after: np.ndarray, inverse_distances: np.ndarray) -> bool:
    """Whether near and far things have grown alike, which they never do by walking."""
    if len(before) < MIN_POINTS:
        return False
    far, near = np.percentile(inverse_distances, (10, 90))
    similarity, _ = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=1.0)
    if similarity is None or near < MIN_DEPTH_RANGE * far:
        return False
    errors_px = np.linalg.norm(before @ similarity[:, :2].T + similarity[:, 2] - after, axis=1)
    growth = np.linalg.norm(similarity[:, 0])
    return bool(abs(growth - 1) > MIN_ZOOM and np.percentile(errors_px, 90) < ZOOM_PX)
