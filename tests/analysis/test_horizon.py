import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hinter.analysis.horizon import pitch_from_skyline
from hinter.core import space
from hinter.core.camera import Projection
from hinter.core.frame import Intrinsics

SIZE = (320, 180)
LENS = Projection(Intrinsics().pixel_from_ray(SIZE), SIZE)


@given(st.integers(20, 160), st.floats(-0.1, 0.1))
def test_the_guessed_horizon_puts_bases_just_below_the_skyline(row, slope):
    rows, columns = np.indices(SIZE[::-1])
    sky = np.float32(rows < row + slope * (columns - 160))
    bases_m = np.array([(-200, 600, 0), (300, 2000, 30), (0, 5000, 120)])
    pitch_deg = pitch_from_skyline(sky, LENS, bases_m)
    x, y = LENS.pixels(bases_m @ space.rotation(0, pitch_deg)).T
    below = y - (row + slope * (x - 160))
    assert below.min() > -0.5
    assert below.min() < 25


def test_no_sky_gives_no_guess():
    assert pitch_from_skyline(np.zeros(SIZE[::-1], np.float32), LENS, np.empty((0, 3))) is None
