import cv2
import numpy as np
import pytest

from hinter.analysis.layers.sharpen import sharpened
from tests.footage import noisy

ROWS, COLUMNS = np.indices((180, 320))


def test_a_blurred_step_that_lies_a_little_off_moves_onto_the_pictures_edge():
    is_box = COLUMNS < 160
    picture = np.where(is_box[..., None], *np.uint8([(40, 60, 170), (120, 120, 110)]))
    blurred = cv2.GaussianBlur(np.where(COLUMNS < 161, *np.float32([0.5, 0.2])), (0, 0), 2.5)
    truth = np.where(is_box, 0.5, 0.2)
    found = sharpened(blurred, noisy(picture, np.random.default_rng(0), 2.0))
    assert np.abs(found - truth).sum() < 0.2 * np.abs(blurred - truth).sum()
    assert np.array_equal(found > 0.35, is_box)


def test_a_patterned_floor_keeps_its_even_slope():
    picture = np.uint8((ROWS // 9 + COLUMNS // 9) % 2 * 200)[..., None].repeat(3, axis=2)
    floor = np.float32(0.1 + ROWS / 300)
    assert sharpened(floor, picture) == pytest.approx(floor, abs=0.002)
