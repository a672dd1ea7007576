import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hinter.core import space


@given(st.floats(-179, 179), st.floats(-85, 85), st.floats(-179, 179))
def test_angles_undo_rotation(heading, pitch, roll):
    angles = space.angles_deg(space.rotation(heading, pitch, roll))
    assert np.allclose(angles, (heading, pitch, roll), atol=1e-6)


def test_heading_turns_right_pitch_up_and_roll_clockwise():
    assert np.allclose(space.rotation(90)[:, 1], (1, 0, 0))
    assert np.allclose(space.rotation(0, 90)[:, 1], (0, 0, 1))
    assert np.allclose(space.rotation(0, 0, 90)[:, 2], (1, 0, 0))  # the camera's top goes right
