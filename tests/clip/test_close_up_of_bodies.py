import cv2
import numpy as np

from hinter.clip.final.bodies import with_close_up
from tests import toys


def coarse_network(rgb):
    """It finds red, but only on a grid of about 1,500 cells."""
    scale = (1500 / rgb[..., 0].size) ** 0.5
    is_red = np.float32(rgb[..., 0] > 200)
    return cv2.resize(is_red, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def wrong_px(confidence, truth):
    return np.count_nonzero((cv2.resize(confidence, toys.SIZE) > 0.5) != truth)


def test_a_small_body_gets_a_finer_outline():
    image, truth = toys.with_toy(toys.lawn(), 250)
    whole = coarse_network(image)
    assert wrong_px(with_close_up(coarse_network, image, whole), truth) < wrong_px(whole, truth) / 2


def test_there_is_no_second_look_at_nobody_or_at_a_large_body():
    for level in (0, 1):
        whole = np.full((9, 16), level, np.float32)
        assert with_close_up(None, toys.lawn(), whole) is whole
