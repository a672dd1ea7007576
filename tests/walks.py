"""A short walk through the demo's garden, whose true camera is known."""

from contextlib import nullcontext
from functools import cache

import cv2
import numpy as np

from hinter.core.camera import Camera
from hinter.sources import garden
from hinter.sources.demo_walk import DemoWalk

SIZE = (480, 270)
INDICES = range(30, 150, 2)
# On the lawn: open at first, and later behind the bench.
SPOT_M = np.array([0.0, 5.0, 0.0])


def camera(index):
    true = DemoWalk.true_camera(INDICES[index])
    return Camera(true.projection.resized(SIZE), true.world_from_camera)


def true_poses(count=None):
    return np.array([camera(index).world_from_camera for index in range(count or len(INDICES))])


@cache
def images():
    return [garden.seen_by(camera(index)) for index in range(len(INDICES))]


def place_of(point_m, index):
    return tuple(camera(index).places(point_m[None])[0].tolist())


def zoomed(image, factor):
    middle = ((image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2)
    return cv2.warpAffine(image, cv2.getRotationMatrix2D(middle, 0, factor), image.shape[1::-1])


def no_progress(doing, total):
    return nullcontext(lambda: None)
