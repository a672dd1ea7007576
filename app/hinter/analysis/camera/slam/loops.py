"""Loop closure: the camera is back at an old view, but drift has put it somewhere else."""

import cv2
import numpy as np

from hinter.analysis.camera.keyframe import Keyframe
from hinter.analysis.camera.slam.landmark_map import LandmarkMap
from hinter.core import space
from hinter.core.camera import Camera

MIN_APART = 6  # keyframes
ALIKE_RAD = 0.35  # between two views: their rotation, and their parallax
MIN_SHARED = 20


def revisited(known: LandmarkMap, camera: Camera, ids: np.ndarray) -> Keyframe | None:
    """The oldest keyframe that looked from about here, unless the camera observes its landmarks."""
    if not len(ids):
        return None
    distance = np.median(camera.distances(known.positions(ids)))
    for keyframe in known.keyframes[:-MIN_APART]:
        rotation_rad = np.radians(space.angle_between_deg(keyframe.rotation, camera.rotation))
        parallax_rad = np.linalg.norm(keyframe.position - camera.position) / distance
        if rotation_rad + parallax_rad < ALIKE_RAD:
            return keyframe if np.isin(keyframe.ids, ids).sum() < MIN_SHARED else None
    return None


def spread_error(known: LandmarkMap, loop: list[Keyframe], wrong: Camera, right: Camera) -> None:
    """Each keyframe of the loop, with the landmarks that it began, takes its share of the way."""
    landmarks = known.landmarks
    rotation_vector = cv2.Rodrigues(right.rotation @ wrong.rotation.T)[0]
    for keyframe, share in zip(loop, np.linspace(0, 1, len(loop) + 1)[1:], strict=True):
        rotation = cv2.Rodrigues(share * rotation_vector)[0]
        pivot = wrong.position + share * (right.position - wrong.position)
        change = space.pose(rotation, pivot - rotation @ wrong.position)
        keyframe.pose = change @ keyframe.pose
        own = np.flatnonzero(landmarks["first_keyframe"] == keyframe.serial)
        for name in ("position", "prior_position", "first_seen_from"):
            landmarks[name][own] = space.moved(landmarks[name][own], change)
        landmarks["patch_pose"][own] = change @ landmarks["patch_pose"][own]
