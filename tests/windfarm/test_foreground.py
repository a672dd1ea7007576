import math

import numpy as np
import pytest

from hinter.core.camera import Camera
from hinter.core.frame import Frame
from hinter.windfarm.foreground import find_foreground
from hinter.windfarm.horizon import cast
from hinter.windfarm.terrain import open_terrain
from tests.footage import textured
from tests.staging import BLUE
from tests.terrains import HERE, hazy_photo_of, ridges_m, write_terrain

DARK = (20, 30, 15)


@pytest.fixture(scope="module")
def photo():
    return hazy_photo_of(ridges_m)


@pytest.fixture(scope="module")
def find(photo, tmp_path_factory):
    terrain = open_terrain(str(write_terrain(tmp_path_factory.mktemp("t") / "t.tif", ridges_m)))
    horizon = cast(terrain, HERE, 101.5, 10_000.0, -math.inf)

    def run(image, depth=None, **more):
        sky = (image == BLUE).all(axis=2).astype("f4")
        camera = Camera(Frame(image).projection)
        return find_foreground(image, sky, depth, camera, horizon, 960 * 540, **more).distances_m

    return run


def test_land_that_is_as_the_terrain_says_is_no_foreground(find, photo):
    assert not find(photo)[:270].any()


@pytest.mark.parametrize("seed", range(4))
def test_a_dark_hedge_is_found_to_its_own_outline_with_its_ground(find, photo, seed):
    random = np.random.default_rng(seed)
    left, width = random.integers(100, 600), random.integers(80, 250)
    tops = 220 + 5 * np.sin(np.arange(960) / random.uniform(8, 20))
    rows, columns = np.indices((540, 960))
    hedge = (rows > tops) & (rows < 280) & (columns >= left) & (columns < left + width)
    found_m = find(np.where(hedge[..., None], textured((960, 540), DARK), photo))
    assert ((found_m > 0) != hedge)[:270].sum() < 3 * (width + 100)
    assert 0 < found_m[240, left + 40] < 1000
    assert found_m[280:, left + 40].all()


def test_a_pale_wall_is_found_by_the_depth_network_in_any_unit(find, photo):
    image, depth = photo.copy(), np.full((540, 960), 70, "f4")
    depth[233:] = 20  # the near ridge
    image[220:280, 300:500] = 220
    assert not find(image, depth)[:270].any()
    depth[220:280, 300:500] = 2
    for unit in (1, 0.01):
        found_m = find(image, depth * unit)
        assert found_m[225:275, 305:495].all() and not found_m[:270, 510:].any()
        assert found_m[240, 400] == pytest.approx(200, rel=0.3)


def test_what_hangs_into_the_picture_hides_nothing_below_itself(find, photo):
    image = photo.copy()
    image[:226, 400:520] = DARK
    found_m = find(image)
    assert found_m[220, 460] and not found_m[232:270, 460].any()


def test_what_is_picked_as_far_land_is_no_foreground(find, photo):
    image, picked = photo.copy(), np.zeros((270, 480), "f4")
    image[220:280, 300:700] = textured((400, 60), DARK)
    picked[105:140, 250:355] = 1
    found_m = find(image, picked_far=picked)
    assert found_m[225:275, 305:495].all() and not found_m[:270, 505:].any()
