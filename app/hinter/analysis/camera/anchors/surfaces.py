"""Finds the point of a surface that a ray meets, and the pose of an anchor there."""

import itertools
from collections.abc import Sequence

import numpy as np

from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import values_at
from hinter.core.surface_anchor import SurfaceAnchor

STEPS = np.geomspace(0.02, 200, 400)  # along the ray, in median distances
NEIGHBOURS = 14
NEAR_RAD = 0.14
ALIKE = 0.4  # of log distance: a point farther off is on something else
ON_PLANE = 0.015  # of the distance
MIN_ON_PLANE = 5
AGREES = 0.05  # one step of the dense sweep: within that, the points are the finer measure
TRIPLES = np.array(list(itertools.combinations(range(NEIGHBOURS), 3)))


def anchor_pose(
    anchor: SurfaceAnchor,
    camera: Camera,
    views: Sequence[KeyframeView],
    up: np.ndarray,
    known: float | None = None,
) -> np.ndarray | None:
    """None for the sky. `camera` is that of the anchor's time, and the nearest views come first.

    Depth says which surface it is, and the landmarks around it say just how far. A distance that
    is `known` from stereo leaves them less say.
    """
    ray = camera.rotation @ camera.projection.rays_at(np.array([anchor.place]))[0]
    marched = (_marched(camera.position, ray, v, strictly=v is not views[-1]) for v in views)
    if not (guess := known or next(filter(None, marched), None)):
        return None
    points = np.unique(np.concatenate([view.points[view.triangulated] for view in views]), axis=0)
    distance = _by_points(points - camera.position, ray, guess)
    agrees = not known or abs(distance / known - 1) < AGREES
    point = camera.position + ray * (distance if agrees else guess)
    return space.pose(space.levelled(camera.rotation, up), point)


def _marched(
    origin: np.ndarray, ray: np.ndarray, view: KeyframeView, strictly: bool
) -> float | None:
    """How far the ray goes until it is behind the view's depth: `strictly`, within its frame."""
    inverse = view.depth.inverse
    if not inverse.any():
        return None
    distances = STEPS / np.median(inverse[inverse > 0])
    points = origin + ray * distances[:, None]
    uv = view.camera.places(points)
    behind = view.camera.distances(points) * values_at(inverse, uv) >= 1
    if strictly:
        behind &= ((uv >= 0) & (uv <= 1)).all(axis=1)
    return float(distances[behind.argmax()]) if behind.any() else None


def _by_points(offsets: np.ndarray, ray: np.ndarray, guess: float) -> float:
    """By the plane that most of the nearest points lie on, if there is one."""
    distances = np.linalg.norm(offsets, axis=1)
    apart_rad = np.linalg.norm(offsets / distances[:, None] - ray, axis=1)
    near = np.flatnonzero((apart_rad < NEAR_RAD) & (np.abs(np.log(distances / guess)) < ALIKE))
    near = near[np.argsort(apart_rad[near])][:NEIGHBOURS]
    points = offsets[near] / guess
    weights = 1 / (NEAR_RAD / 4 + apart_rad[near])
    triples = points[TRIPLES[TRIPLES[:, 2] < len(near)]]
    triples = triples[np.abs(np.linalg.det(triples)) > 1e-5]
    planes = np.linalg.solve(triples, np.ones((len(triples), 3, 1)))[..., 0]  # plane · point = 1
    planes = planes[np.abs(np.log(np.maximum(planes @ ray, 1e-6))) < ALIKE]
    on = np.abs(planes @ points.T - 1) < ON_PLANE
    if not len(planes) or (best := on[(on @ weights).argmax()]).sum() < MIN_ON_PLANE:
        return guess
    plane = np.linalg.lstsq(points[best] * weights[best, None], weights[best])[0]
    return guess / float(np.clip(plane @ ray, np.exp(-ALIKE), np.exp(ALIKE)))
