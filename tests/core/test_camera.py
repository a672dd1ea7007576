import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.core import space
from hinter.core.camera import OUTSIDE_PX, Camera, Projection
from hinter.core.frame import Intrinsics

SIZE = (640, 480)
LENS = Projection(Intrinsics(70, centre=(0.4, 0.55)).pixel_from_ray(SIZE), SIZE)
POINTS = np.array([(0.0, 1, 0), (0.3, 2, -0.5), (-40, 100, 20)])


@given(st.floats(0, 639), st.floats(0, 479), st.floats(5, 150))
def test_a_pixel_survives_its_ray(x, y, fov):
    lens = Projection(Intrinsics(fov).pixel_from_ray(SIZE), SIZE)
    assert np.allclose(lens.pixels(lens.rays(np.array([[x, y]]))), [[x, y]], atol=1e-6)


def test_places_run_from_corner_to_corner_and_survive_their_rays():
    lens = Projection(Intrinsics(90).pixel_from_ray(SIZE), SIZE)
    corners = np.array([(-1, 1, 0.75), (1, 1, -0.75)])
    assert np.allclose(lens.places(corners), [(0, 0), (1, 1)])
    assert np.allclose(LENS.rays_at(LENS.places(corners)), corners / np.linalg.norm(corners[0]))


def test_what_is_behind_the_camera_is_outside_the_picture():
    assert (LENS.pixels(-POINTS) == OUTSIDE_PX).all()


def test_a_crop_shifts_pixels():
    cropped = LENS.cropped((100, 30, 200, 150))
    assert cropped.size == (200, 150)
    assert np.allclose(cropped.pixels(POINTS), LENS.pixels(POINTS) - (100, 30))


@pytest.mark.parametrize("size", [(320, 240), (1001, 333)])
def test_a_resize_keeps_places(size):
    assert LENS.resized(size).size == size
    assert np.allclose(LENS.resized(size).places(POINTS), LENS.places(POINTS))


def test_a_mirror_flips_columns_also_off_centre():
    x, y = LENS.pixels(POINTS).T
    assert np.allclose(LENS.mirrored().pixels(POINTS * (-1, 1, 1)).T, (639 - x, y))


def test_the_shaders_matrix_agrees_with_places():
    clip = np.column_stack([POINTS, np.ones(3)]) @ LENS.clip_from_camera.T
    assert np.allclose(clip[:, :2] / clip[:, 3:], 2 * LENS.places(POINTS) - 1)
    assert (np.abs(clip[:, 2]) < clip[:, 3]).all()


def test_a_homography_takes_pixels_from_one_rotation_to_another():
    before, after = space.rotation(3, 1), space.rotation(-5, 4, 2)
    seen = np.column_stack([LENS.pixels(POINTS @ before), np.ones(3)])
    moved = seen @ LENS.homography(after, before).T
    assert np.allclose(moved[:, :2] / moved[:, 2:], LENS.pixels(POINTS @ after))


def test_a_camera_inverts_a_pose_that_travels():
    pose = space.pose(space.rotation(30, 10, -5), (4, -2, 1))
    assert np.allclose(Camera(LENS, pose).camera_from_world @ pose, np.eye(4))
