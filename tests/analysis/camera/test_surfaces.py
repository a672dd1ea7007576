"""Where an anchor lands on a lawn, 1.5 m below a level camera, whose network sees it too far."""

from types import SimpleNamespace

import numpy as np
import pytest

from hinter.analysis.camera.anchors.surfaces import anchor_pose
from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.core.surface_anchor import SurfaceAnchor

CAMERA = Camera(Frame(np.zeros((180, 320, 3), np.uint8)).projection)
PIXELS = np.dstack(np.meshgrid(np.arange(320), np.arange(180))).reshape(-1, 2)
LAWN = np.float32(-CAMERA.projection.rays(PIXELS)[:, 2] / 1.5).clip(0).reshape(180, 320)


def height_m(inverse, points=(), stereo=None):
    points = np.reshape(points, (-1, 3))
    depth = SimpleNamespace(inverse=inverse)
    sure = np.ones(len(points), bool)
    view = SimpleNamespace(camera=CAMERA, depth=depth, points=points, triangulated=sure)
    anchor = SurfaceAnchor(time_s=0, place=(0.5, 0.9))
    return anchor_pose(anchor, CAMERA, [view], np.array([0, 0, 1.0]), stereo)[2, 3]


def test_stereos_correction_is_continued_into_its_gap():
    stereo = LAWN.copy()
    stereo[150:] = 0
    assert height_m(LAWN / 1.25) < -1.8
    assert height_m(LAWN / 1.25, stereo=stereo) == pytest.approx(-1.5, abs=0.05)


def test_a_row_of_stones_beyond_it_does_not_tilt_the_ground():
    across = np.linspace(-0.4, 0.4, 8)
    stones = [(x, 6.5, -1.5 + 0.05 * (index % 2)) for index, x in enumerate(across)]
    assert height_m(LAWN, stones) == pytest.approx(-1.5, abs=0.05)


def test_landmarks_all_around_it_say_just_how_far():
    around = np.random.default_rng(0).uniform(-0.4, 0.4, (12, 2)) + np.array([0, 5.2])
    points = np.column_stack([around, np.full(12, -1.5)])
    assert height_m(LAWN / 1.15, points) == pytest.approx(-1.5, abs=0.01)
