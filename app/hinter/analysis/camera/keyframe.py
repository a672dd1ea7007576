"""A remembered view: a picture's corners, and the pose that they were seen from."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from hinter.analysis.camera.depth_prior import DepthPrior
from hinter.analysis.camera.features.descriptors import Descriptors, describe

_serials = itertools.count()


@dataclass(eq=False)
class Keyframe:
    """In a map, each corner observes the landmark of its id. Without one, it is only a direction.

    Rotation is tracked against a keyframe's picture. A map keeps patches, and drops the picture.
    """

    time_s: float
    pose: np.ndarray  # world-from-camera
    grey: np.ndarray | None
    pixels: np.ndarray
    ids: np.ndarray
    prior: DepthPrior | None = None  # only in a map
    rays: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))  # only without one
    static: np.ndarray | None = None  # for each corner, once a mask has said whether it stays put
    descriptors: Descriptors | None = None  # made when they are first needed
    settled: bool = False  # a solve moves it no more
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def rotation(self) -> np.ndarray:
        return self.pose[:3, :3]

    @property
    def position(self) -> np.ndarray:
        return self.pose[:3, 3]

    def described(self) -> Descriptors:
        if self.descriptors is None:
            assert self.grey is not None
            self.descriptors = describe(self.grey, self.pixels, self.ids)
        return self.descriptors

    def drop_picture(self) -> None:
        self.described()
        self.grey = None
