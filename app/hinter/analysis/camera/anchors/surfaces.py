"""Finds the point of a surface that a ray meets, and the pose of an anchor there."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from hinter.analysis.camera.keyframe_depth import GAINS
from hinter.analysis.camera.keyframe_view import KeyframeView
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import size_of, values_at
from hinter.core.surface_anchor import SurfaceAnchor

STEPS = np.geomspace(0.02, 200, 400)  # along the ray, in median distances
NEIGHBOURS = 14
NEAR_RAD = 0.14
ALIKE = 0.4  # of log distance: a point farther off is on something else
ON_PLANE = 0.015  # of the distance
MIN_ON_PLANE = 5
AGREES = 0.05  # one step of the dense sweep: within that, the points are the finer measure
AROUND_ANCHOR = (5, 5)
WIDEST_GAP = 0.1  # of the picture's width
RIM_PIXELS, RIM_SAMPLES = 150, 10  # the nearest that stereo knows, and those that are compared
TRIPLES = np.array(list(itertools.combinations(range(NEIGHBOURS), 3)))


def anchor_pose(
    anchor: SurfaceAnchor,
    camera: Camera,
    views: Sequence[KeyframeView],
    up: np.ndarray,
    stereo: np.ndarray | None = None,
) -> np.ndarray | None:
    """None for the sky. `camera` is that of the anchor's time, and the nearest views come first.

    Depth says which surface it is, and the landmarks around it say just how far. `stereo` is one
    over the distance as that camera sees it, and 0 where it is unknown. It leaves them less say.
    """
    uv = np.array(anchor.place)
    ray = _ray(camera, uv)
    known = None if stereo is None else _by_stereo(stereo, uv, camera, views)
    if not (guess := known or _by_depth(camera, uv, views)):
        return None
    points = np.unique(np.concatenate([view.points[view.triangulated] for view in views]), axis=0)
    distance = _by_points(points - camera.position, ray, guess)
    agrees = not known or abs(distance / known - 1) < AGREES
    point = camera.position + ray * (distance if agrees else guess)
    return space.pose(space.levelled(camera.rotation, up), point)


def _ray(camera: Camera, uv: np.ndarray) -> np.ndarray:
    return np.asarray(camera.rotation @ camera.projection.rays_at(uv[None])[0])


def _by_stereo(
    stereo: np.ndarray, uv: np.ndarray, camera: Camera, views: Sequence[KeyframeView]
) -> float | None:
    """In a gap, stereo's correction of the depth nearby is continued, as it is for occlusion."""
    size = np.array(size_of(stereo))
    pixel = (uv * size).astype(int)
    around = cv2.getRectSubPix(stereo, AROUND_ANCHOR, pixel.tolist())
    if np.mean(around > 0) > 0.5:
        return 1 / float(np.median(around[around > 0]))
    known = np.argwhere(stereo > 0)[:, ::-1]
    apart_px = np.linalg.norm(known - pixel, axis=1)
    nearest = np.argsort(apart_px)[: RIM_PIXELS : RIM_PIXELS // RIM_SAMPLES]
    gains = [
        1 / (stereo[y, x] * distance)
        for x, y in known[nearest[apart_px[nearest] < WIDEST_GAP * size[0]]]
        if (distance := _by_depth(camera, np.array([x + 0.5, y + 0.5]) / size, views))
    ]
    if not (gains and (guess := _by_depth(camera, uv, views))):
        return None
    return guess * float(np.clip(np.median(gains), *GAINS))


def _by_depth(camera: Camera, uv: np.ndarray, views: Sequence[KeyframeView]) -> float | None:
    ray = _ray(camera, uv)
    marched = (_marched(camera.position, ray, v, strictly=v is not views[-1]) for v in views)
    return next(filter(None, marched), None)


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
    # The leverage is over 1 outside the points' own span. A row of them says little of beside it.
    shares = np.linalg.lstsq(points[best].T, ray)[0]
    say = 1 / max(float(shares @ shares), 1.0) ** 2
    return guess / float(np.clip(plane @ ray, np.exp(-ALIKE), np.exp(ALIKE))) ** say
