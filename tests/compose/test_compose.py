import pickle

import numpy as np
import pytest

from hinter.compose.compose import compose
from hinter.core import space
from hinter.core.camera import Camera
from tests.footage import town
from tests.render.test_renderer import TURBINE, alpha, planet
from tests.staging import at_time, staged, state_of, with_analysis


@pytest.mark.parametrize("distance_m", [4, 16])
@pytest.mark.parametrize("anchor", ["world", "screen"])
def test_a_camera_that_travels_gives_the_world_parallax(renderer, distance_m, anchor):
    state = state_of(planet(distance_m, size=0.02, anchor=anchor))
    lens = state.frame.projection
    moved = with_analysis(state, camera=Camera(lens, space.pose(np.eye(3), (0.5, 1, 0.2))))
    cover = alpha(renderer, moved)
    middle = [np.average(axis, weights=cover) for axis in np.indices(cover.shape)[::-1]]
    shift = lens.focal_px * np.array([-0.5, 0.2]) / (distance_m - 1) * (anchor == "world")
    assert middle == pytest.approx(np.add((319.5, 179.5), shift), abs=0.2)


def test_compose_changes_nothing_and_remembers_nothing(key_model):
    orbiting = planet(3, orbit={"radius_m": 1, "period_s": 4})
    state = staged(TURBINE, orbiting, image=town((320, 180))[0], model=key_model)

    def contents(packet):
        poses = [(item.obj.id, item.camera_from_object.tolist()) for item in packet.items]
        return poses, pickle.dumps((packet.occlusion, packet.lighting, packet.style, packet.view))

    before, first = pickle.dumps(state), contents(compose(state))
    assert contents(compose(at_time(state, 1.0))) != first
    assert contents(compose(state)) == first
    assert pickle.dumps(state) == before
