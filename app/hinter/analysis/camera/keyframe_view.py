"""What a keyframe knows of the surfaces before it, and what several say of up and of scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hinter.analysis import scale
from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.depth.fusion import Fused, Sparse, fused
from hinter.analysis.depth.ground import Plane, fit_ground
from hinter.core.camera import Camera
from hinter.core.images import size_of

PRIOR_WEIGHT = 0.15  # of a landmark that is not triangulated
NEARBY_VIEWS = 7
AGREEING_COSINE = np.cos(np.radians(8))  # between the grounds of two views
LEVEL_COSINE = np.cos(np.radians(12))  # between up and a ground that counts as level
MAX_CANDIDATES = 100  # of a long walk, so many views are enough to choose up from
LEVEL_HAND = 0.15  # the weight of the belief that the camera is held with no roll


@dataclass(frozen=True, eq=False)
class KeyframeView:
    """A copy that never changes, so any thread may hold it."""

    time_s: float
    camera: Camera
    prior: DepthPrior
    points: np.ndarray  # the positions of its landmarks
    triangulated: np.ndarray

    @cached_property
    def depth(self) -> Fused:
        return fused(self.prior.inverse, sparse_of(self.camera, self.points, self.triangulated))

    @cached_property
    def ground(self) -> Plane | None:
        """In the camera's axes, and the map's unit."""
        nearness = self.depth.inverse / (1 + self.depth.inverse)
        lens = self.camera.projection.resized(size_of(nearness))
        return fit_ground(nearness, self.prior.static, lens)


def sparse_of(camera: Camera, points: np.ndarray, triangulated: np.ndarray) -> Sparse:
    uv = camera.places(points)
    seen = ((uv >= 0) & (uv < 1)).all(axis=1)
    weights = np.where(triangulated[seen], 1.0, PRIOR_WEIGHT)
    return Sparse(uv[seen], camera.distances(points[seen]), weights)


def nearest_in_time(views: Sequence[KeyframeView], time_s: float) -> list[KeyframeView]:
    return sorted(views, key=lambda view: abs(view.time_s - time_s))[:NEARBY_VIEWS]


def ground_point_of(views: Sequence[KeyframeView]) -> np.ndarray | None:
    for view in views:
        if plane := view.ground:
            return view.camera.position - view.camera.rotation @ plane.normal * plane.distance
    return None


def up_of(views: Sequence[KeyframeView]) -> np.ndarray:
    """The direction that most views' ground agrees on. With no ground, the cameras' own."""
    grounded = [(view, view.ground) for view in views if view.ground]
    if not grounded:
        mean = np.mean([view.camera.rotation[:, 2] for view in views], axis=0)
        return mean / np.linalg.norm(mean)
    normals = np.array([view.camera.rotation @ ground.normal for view, ground in grounded])
    proof = [view.triangulated.sum() / (len(view.points) + 1) for view, _ in grounded]
    candidates = normals[:: len(normals) // MAX_CANDIDATES + 1]
    agreement = np.exp((candidates @ normals.T - 1) / (1 - AGREEING_COSINE))
    agreement *= np.add(proof, PRIOR_WEIGHT)
    up = agreement[agreement.sum(axis=1).argmax()] @ normals
    rights = np.array([view.camera.rotation[:, 0] for view in views])
    up -= LEVEL_HAND * rights.T @ (rights @ up) / len(rights)
    return up / np.linalg.norm(up)


def scale_of(views: Sequence[KeyframeView], up: np.ndarray) -> scale.Scale:
    priors = [scale.Scale(1 / view.depth.gain, view.prior.scaled_by) for view in views]
    heights = [
        view.ground.distance
        for view in views
        if view.ground and (view.camera.rotation @ view.ground.normal) @ up > LEVEL_COSINE
    ]
    return scale.of_map(priors, heights)
