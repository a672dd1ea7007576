import numpy as np
import pytest

from hinter.core import space
from hinter.loaders.asset import asset_at
from hinter.loaders.mesh_file import read_mesh
from hinter.scene.objects.model import Model
from tests.gltf import SQUARE, Builder

# The foot is planted for the first half of a round, and then swings forward through the air.
TIMES = np.array([0, 0.5, 0.55, 0.95, 1])
FOOT = np.array([(0, 0, 1), (0, 0, -1), (0, 1, -1), (0, 1, 1), (0, 0, 1)])


@pytest.fixture
def strider(tmp_path):
    built = Builder()
    built.square(points=SQUARE + np.float32([0, 5, 0]))
    foot = built.square(points=SQUARE * 0.1)
    built.animate(foot, "translation", [0, 1], [(0, 0, 0)] * 2, name="Idle")
    built.animate(foot, "translation", TIMES, FOOT, name="Walk")
    built.animate(foot, "translation", TIMES / 2, FOOT * (1, 1, 3), name="Run")
    return built.write(tmp_path / "strider.glb")


def walker(file, speed_m_s, **more):
    path = {"points_m": ((0, 0, 0), (9, 0, 0)), "speed_m_s": speed_m_s}
    return Model(id="a", kind="model", file=file, anchor="ground", path=path, **more)


def points_m(obj, times_s):
    mesh = read_mesh(obj.file)
    found = []
    for time_s in times_s:
        posed = asset_at(mesh, obj, time_s)
        points = np.concatenate([one.points() for one in posed.placements])
        found.append(space.moved(points, obj.anchor_from_object(time_s) @ posed.object_from_mesh))
    return np.array(found)


def slips(obj):
    """The speeds of what touches the ground, as shares of the body's."""
    times_s = np.linspace(0.1, 2, 240)
    found_m = points_m(obj, times_s)
    heights_m = found_m[..., 2] - found_m[..., 2].min()
    touches = np.maximum(heights_m[1:], heights_m[:-1]) < 0.015 * heights_m.max()
    speeds_m_s = np.diff(found_m[..., 0], axis=0)[touches] / (times_s[1] - times_s[0])
    return speeds_m_s / obj.path.speed_m_s


@pytest.mark.parametrize(("speed_m_s", "scale"), [(0.4, 1), (1.0, 2.5), (4.0, 1)])
def test_a_planted_foot_keeps_its_place(strider, speed_m_s, scale):
    assert np.median(np.abs(slips(walker(strider, speed_m_s, scale=scale)))) < 0.01


def test_it_runs_when_it_must_hurry_and_idles_once_it_is_there(strider):
    def reach_m(speed_m_s, from_s):
        foot_m = points_m(walker(strider, speed_m_s), from_s + np.linspace(0, 2, 80))
        return np.ptp(foot_m[:, -1, 0] - foot_m[:, 0, 0])

    assert reach_m(4.0, 0) == pytest.approx(3 * reach_m(0.6, 0), rel=0.1)
    assert reach_m(4.0, 3) == pytest.approx(0, abs=1e-6)


def test_a_clip_that_travels_by_itself_stays_on_the_path(tmp_path):
    built = Builder()
    built.animate(built.square(), "translation", [0, 1], [(0, 0, 0), (0, 0, 3)], name="Walk")
    obj = walker(built.write(tmp_path / "a.glb"), 1.0)
    along_m = points_m(obj, np.linspace(0, 4, 41))[..., 0].mean(axis=1)
    assert np.diff(along_m) == pytest.approx(0.1, abs=1e-3)


def test_the_foxs_paws_keep_their_places_on_the_whole(shared):
    """Its own animation moves a planted paw at anything from a fifth to twice the mean speed."""
    assert abs(slips(walker(shared / "files/objects/Fox/Fox.gltf", 0.6)).mean()) < 0.15
