import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.scene.objects.planet import Planet
from hinter.scene.paths import GroundPath

POINTS = ((0, 0, 0), (0.3, 0, 0), (3, 1, 0.2), (3, 4, 0))
PLACE = st.tuples(*[st.integers(-3, 3)] * 2, st.just(0))


def walker(path, **more):
    return Planet(id="a", kind="planet", anchor="ground", path=path, **more)


def test_it_passes_each_point_at_an_even_pace_facing_its_way():
    obj = walker({"points_m": POINTS, "until_s": 99}, start_s=2, end_s=6)
    poses = np.array([obj.anchor_from_object(t) for t in np.linspace(2, 6, 401)])
    places_m = poses[:, :3, 3]
    assert places_m[[0, -1]] == pytest.approx(np.array(POINTS)[[0, -1]])
    assert max(np.linalg.norm(places_m - point, axis=1).min() for point in POINTS) < 0.01
    steps_m = np.diff(places_m, axis=0)
    lengths_m = np.linalg.norm(steps_m, axis=1)
    assert np.ptp(lengths_m) < 0.01 * lengths_m.mean()
    fronts = -poses[:-1, :3, 1]
    assert (np.einsum("ij,ij->i", fronts, steps_m) / lengths_m).min() > 0.97


def test_with_a_pace_it_arrives_early_and_rests():
    path = GroundPath(points_m=((0, 0, 0), (4, 0, 0)), speed_m_s=2, until_s=10)
    assert path.walk(1, None, 2).position_m == pytest.approx((2, 0, 0))
    assert not path.walk(1, None, 2).resting_s
    arrived = path.walk(1, None, 5)
    assert (*arrived.position_m, arrived.resting_s) == pytest.approx((4, 0, 0, 2))


@given(st.lists(PLACE, min_size=1, max_size=5), st.booleans())
def test_no_path_makes_it_jump_or_snap_round(points, loops):
    path = GroundPath(points_m=points, loops=loops, speed_m_s=3)
    walks = [path.walk(0, None, t) for t in np.arange(0, 6, 1 / 15)]
    steps_m = np.diff([walk.position_m for walk in walks], axis=0)
    assert np.linalg.norm(steps_m, axis=1).max() <= 0.2 + 1e-9
    assert np.abs(np.diff([walk.heading_deg for walk in walks])).max() < 60
