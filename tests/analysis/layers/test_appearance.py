import numpy as np
import pytest

from hinter.analysis.layers.appearance import Appearance
from tests.footage import figure, textured, with_person
from tests.networks import LAND

SIZE = (320, 180)
GROUND = textured(SIZE, LAND)
THEN, ELSEWHERE = (figure(SIZE, x, 50, 16) for x in (150, 180))


@pytest.mark.parametrize("now", [THEN, ELSEWHERE], ids=["the flow lost them", "they moved"])
def test_the_picture_decides_between_the_stale_mask_and_the_carried(now):
    appearance = Appearance(np.float32(THEN), with_person(GROUND, THEN))
    found = appearance.borne_out(np.float32(ELSEWHERE), np.float32(THEN), with_person(GROUND, now))
    assert ((found > 0.5) != now).sum() < 0.03 * (THEN != ELSEWHERE).sum()


def test_the_carry_stands_where_colour_says_nothing():
    grey = np.full_like(GROUND, 120)
    found = Appearance(np.float32(THEN), grey).borne_out(*np.float32([ELSEWHERE, THEN]), grey)
    assert np.array_equal(found > 0.5, ELSEWHERE)
