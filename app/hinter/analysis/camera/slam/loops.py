"""Closes a loop: the camera is back at an old view, but drift has put it somewhere else."""

import cv2
import numpy as np

from hinter.analysis.camera.slam.point_map import Keyframe, PointMap
from hinter.core import space
from hinter.core.camera import Camera

MIN_APART = 6  # keyframes
ALIKE_RAD = 0.35  # between two views: their turn, and their parallax
MIN_SHARED = 20


def revisited(known: PointMap, camera: Camera, seen: np.ndarray) -> Keyframe | None:
    """The oldest keyframe that looked from about here, unless its points are among those seen."""
    if not len(seen):
        return None
    median = np.median(camera.distances(known.positions(seen)))
    for keyframe in known.keyframes[:-MIN_APART]:
        turn_rad = np.radians(space.angle_between_deg(keyframe.pose[:3, :3], camera.rotation))
        parallax_rad = np.linalg.norm(keyframe.pose[:3, 3] - camera.position) / median
        if turn_rad + parallax_rad < ALIKE_RAD:
            return keyframe if np.isin(keyframe.ids, seen).sum() < MIN_SHARED else None
    return None


def spread_error(
    known: PointMap, loop: list[Keyframe], wrong: np.ndarray, right: np.ndarray
) -> None:
    """Each keyframe of the loop, with the points that it found, takes its share of the way."""
    turn, points = cv2.Rodrigues(right[:3, :3] @ wrong[:3, :3].T)[0], known.points
    for keyframe, share in zip(loop, np.linspace(0, 1, len(loop) + 1)[1:], strict=True):
        part = cv2.Rodrigues(share * turn)[0]
        pivot_to = wrong[:3, 3] + share * (right[:3, 3] - wrong[:3, 3])
        change = space.pose(part, pivot_to - part @ wrong[:3, 3])
        keyframe.pose = change @ keyframe.pose
        own = np.flatnonzero(points["finder"] == keyframe.serial)
        for name in ("position", "guess", "origin"):
            points[name][own] = space.moved(points[name][own], change)
        points["patch_pose"][own] = change @ points["patch_pose"][own]
