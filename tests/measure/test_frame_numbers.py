import cv2
import numpy as np
import pytest

from hinter.measure.frame_numbers import BITS, find_strip, number_in, numbered
from tests.footage import town

IMAGE = town((640, 360))[0]


@pytest.mark.parametrize("scale", [0.6, 0.86, 1, 1.5])
def test_a_number_survives_jpeg_and_scaling_onto_a_screen(scale):
    for number in (0, 1, 341, 682, 2**BITS - 1, 2**BITS + 5):
        jpeg = cv2.imencode(".jpg", numbered(IMAGE, number), [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
        shown = cv2.resize(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), None, fx=scale, fy=scale)
        screen = np.pad(shown, ((37, 5), (101, 9), (0, 0)))
        left, top, right, bottom = find_strip(screen)
        assert number_in(screen[top:bottom, left:right]) == number % 2**BITS


def test_a_missing_torn_or_covered_strip_gives_no_number():
    assert find_strip(IMAGE) is None
    left, top, right, bottom = find_strip(numbered(IMAGE, 6))
    old, new = (numbered(IMAGE, number)[top:bottom, left:right] for number in (6, 7))
    assert number_in(np.vstack([new[: len(new) // 2], old[len(old) // 2 :]])) is None
    assert number_in(np.full_like(old, 200)) is None
