import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.core import space
from app.core.frame import Intrinsics


@given(st.floats(-179, 179), st.floats(-85, 85), st.floats(-179, 179))
def test_angles_undo_rotation(heading, pitch, roll):
    angles = space.angles_deg(space.rotation(heading, pitch, roll))
    assert np.allclose(angles, (heading, pitch, roll), atol=1e-6)


def test_heading_turns_right_pitch_up_and_roll_clockwise():
    assert np.allclose(space.rotation(90)[:, 1], (1, 0, 0))
    assert np.allclose(space.rotation(0, 90)[:, 1], (0, 0, 1))
    assert np.allclose(space.rotation(0, 0, 90)[:, 2], (1, 0, 0))  # the camera's top goes right


@given(st.floats(0, 639), st.floats(0, 479), st.floats(5, 150))
def test_a_pixel_survives_its_ray(x, y, fov):
    lens = Intrinsics(fov).pixel_from_ray((640, 480))
    assert np.allclose(
        space.project(space.rays(np.array([[x, y]]), lens), lens), [[x, y]], atol=1e-6
    )
