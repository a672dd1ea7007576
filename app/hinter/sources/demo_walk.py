"""`demo-walk`: a generated garden on a walk past a bench and back. It is the same each run."""

import math

import numpy as np

from hinter.core import space
from hinter.core.camera import Camera, Projection
from hinter.core.frame import Intrinsics
from hinter.sources import garden
from hinter.sources.source import Numbered
from hinter.sources.tags import Tags

NAME = "demo-walk"
SIZE = (960, 540)
FRAMES = 300
LOOKS_AT_M = np.array([0.0, 5.0, 0.65])
RADIUS_M, EYE_HEIGHT_M = 5.0, 1.5
BEARINGS_DEG = (-12.0, 30.0)  # from which it looks: at the start, and half-way through


class DemoWalk(Numbered):
    tags = Tags(fov_deg=Intrinsics().fov_deg)

    def __init__(self) -> None:
        super().__init__(NAME, FRAMES)

    def image(self, index: int) -> np.ndarray:
        return garden.seen_by(self.true_camera(index))

    @staticmethod
    def true_camera(index: int) -> Camera:
        """For tests: the app tracks this source like any other."""
        phase = 2 * math.pi * index / FRAMES
        around = math.radians(np.interp(math.cos(phase), (-1, 1), BEARINGS_DEG[::-1]))
        radius_m = RADIUS_M - 0.35 * math.sin(phase)
        position_m = LOOKS_AT_M + radius_m * np.array([math.sin(around), -math.cos(around), 0])
        position_m[2] = EYE_HEIGHT_M + 0.012 * math.sin(14 * phase)
        pitch_deg = math.degrees(math.atan2(LOOKS_AT_M[2] - EYE_HEIGHT_M, radius_m))
        turn = space.rotation(-math.degrees(around), pitch_deg, 0.4 * math.sin(7 * phase))
        lens = Projection(Intrinsics().pixel_from_ray(SIZE), SIZE)
        return Camera(lens, space.pose(turn, position_m))
