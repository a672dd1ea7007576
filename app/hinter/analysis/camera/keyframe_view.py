"""What a keyframe knows of the surfaces before it. Nobody changes these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.depth.fusion import Fused, Sparse, fused
from hinter.analysis.depth.ground import Plane, fit_ground
from hinter.core.camera import Camera
from hinter.core.images import size_of

GUESS_WEIGHT = 0.15
AGREEING_DEG = 8.0
LEVEL_HAND = 0.15  # the weight of the belief that the camera is held with no roll


@dataclass(frozen=True, eq=False)
class KeyframeView:
    time_s: float
    camera: Camera
    prior: DepthPrior
    points: np.ndarray
    triangulated: np.ndarray  # for each point: whether parallax gave its distance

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
    places = camera.places(points)
    seen = ((places >= 0) & (places < 1)).all(axis=1)
    weights = np.where(triangulated[seen], 1.0, GUESS_WEIGHT)
    return Sparse(places[seen], camera.distances(points[seen]), weights)


def up_of(views: Sequence[KeyframeView]) -> np.ndarray:
    """The direction that most views' ground agrees on. With no ground, the cameras' own."""
    grounded = [(view, view.ground) for view in views if view.ground]
    if not grounded:
        mean = np.mean([view.camera.rotation[:, 2] for view in views], axis=0)
        return mean / np.linalg.norm(mean)
    normals = np.array([view.camera.rotation @ ground.normal for view, ground in grounded])
    proof = np.array(
        [
            GUESS_WEIGHT + view.triangulated.sum() / (len(view.triangulated) + 1)
            for view, _ in grounded
        ]
    )
    # Of a long walk, a few views are enough to choose between.
    candidates = normals[:: len(normals) // 100 + 1]
    agreement = (
        np.exp((candidates @ normals.T - 1) / (1 - np.cos(np.radians(AGREEING_DEG)))) * proof
    )
    up = agreement[agreement.sum(axis=1).argmax()] @ normals
    rights = np.array([view.camera.rotation[:, 0] for view in views])
    up -= LEVEL_HAND * rights.T @ (rights @ up) / len(rights)
    return up / np.linalg.norm(up)
