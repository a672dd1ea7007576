import numpy as np
import pytest

from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.core import space
from hinter.core.camera import Anchor
from hinter.editing import standing
from hinter.editing.gizmo import Grip, grip_on
from hinter.scene.objects.planet import Planet
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, save_scene
from tests.render.test_standing import BALL, on_the_ground
from tests.staging import at_time, with_scene


def foot_place(state, obj):
    (item,) = compose(with_scene(state, Scene(objects=[obj]))).items
    foot_m = item.camera_from_anchor @ (*item.obj.position_m[:2], 0, 1)
    return state.frame.projection.places(foot_m[None, :3])[0]


@pytest.mark.parametrize("by_click", [False, True])
def test_moving_a_keyed_standing_object_makes_a_second_key(by_click):
    first = on_the_ground(BALL)
    later = at_time(first, 4.0)
    ball = first.scene.objects[0].keyed(0.0)
    if by_click:
        moved = standing.moved_to(ball, later, (0.7, 0.6))
    else:
        moved = grip_on(ball, later).slid(later, np.array([0.2, 0.1]))
    assert ([key.time_s for key in moved.keys], moved.foot) == ([0, 4], ball.foot)
    assert foot_place(first, moved) == pytest.approx((0.5, 0.5), abs=0.003)
    assert foot_place(later, moved) == pytest.approx((0.7, 0.6), abs=0.003)


@pytest.mark.parametrize("anchor", ["ground", "marker"])
@pytest.mark.parametrize("step_px", [(-4, 0), (0, -4), (0, 4)])
@pytest.mark.parametrize("mirrored", [False, True])
def test_arrow_keys_keep_it_on_its_plane_under_a_level_and_rolled_camera(anchor, step_px, mirrored):
    lens = on_the_ground(BALL).frame.projection
    level = space.rotation(0, -2, 4).T
    pose = Anchor(space.pose(level, level @ (0, 4, -1.2)))
    ball = Planet(id="ball", kind="planet", anchor=anchor)
    for _ in range(20):
        ball = Grip(ball, pose, 0.0, mirrored).nudged(lens, *step_px)
    assert ball.position_m[2] == 0
    ends_m = space.moved(np.array([(0, 0, 0), ball.position_m]), pose.camera_from_anchor)
    moved_px = np.diff(lens.pixels(ends_m), axis=0)[0] * (-1 if mirrored else 1, 1)
    assert moved_px == pytest.approx(np.multiply(step_px, 20), abs=15)


def test_an_object_that_was_stood_in_another_source_is_named(tmp_path):
    def notice_on(source, scene):
        state = with_scene(on_the_ground(BALL, changes={"source.name": source}), scene)
        notice = scene_notice(state, compose(state), {"depth"})
        return notice and notice.text

    garden = str(tmp_path / "garden.mp4")
    state = on_the_ground(BALL, changes={"source.name": garden})
    ball = state.scene.objects[0]
    stood = ball.edited(foot_source=standing.moved_to(ball, state, (0.5, 0.5)).foot_source)
    save_scene(Scene(objects=[stood]), tmp_path / "a.toml")
    assert 'foot_source = "garden.mp4"' in (tmp_path / "a.toml").read_text()
    for scene in (load_scene(tmp_path / "a.toml"), Scene(source=garden, objects=[ball])):
        assert notice_on(garden, scene) is None
        assert "stood on the ground of garden.mp4" in notice_on("office.mp4", scene)
