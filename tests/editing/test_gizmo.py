import numpy as np
import pytest

from hinter.compose.compose import compose
from hinter.editing.gizmo import grip_on, handles_of, picked, points_of
from hinter.scene.objects.card import Text
from hinter.scene.objects.planet import Planet
from hinter.scene.scene_object import FARTHEST_M, NEAREST_M

GREY = np.full((360, 640, 3), 124, np.uint8)
FREE = {"anchor": "screen", "hidden_by": ()}
BALL = Planet(id="ball", kind="planet", position_m=(0.3, 3, 0), radius_m=0.2, **FREE)


def place_px(state, local_m=(0, 0, 0)):
    packet = compose(state)
    point_m = packet.items[0].camera_from_object @ (*local_m, 1)
    return points_of(packet.projection, point_m[None, :3])[0]


def test_the_smallest_object_under_the_pointer_is_picked(state_of):
    state = state_of(GREY, BALL, BALL.edited(id="large", radius_m=0.6))
    packet, middle = compose(state), place_px(state)
    found = [picked(packet, np.add(middle, (right, 0))) for right in (0, 70, 200)]
    assert found == ["ball", "large", None]


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("anchor", ["screen", "world"])
def test_a_dragged_object_follows_the_pointer(state_of, anchor, mirror):
    ball, settings = BALL.edited(anchor=anchor), {"source_mirror": mirror, "camera_heading_deg": 15}
    state = state_of(GREY, ball, camera_pitch_deg=5, **settings)
    start = place_px(state)
    end = np.add(start, (60, -25))
    moved = grip_on(ball, state).dragged(compose(state).projection, start, end)
    state = state_of(GREY, moved, camera_pitch_deg=5, **settings)
    assert place_px(state) == pytest.approx(end, abs=0.1)


def test_distance_changes_along_the_line_of_sight_and_has_limits(state_of):
    grip = grip_on(BALL, state := state_of(GREY, BALL))
    assert place_px(state_of(GREY, grip.at_distance(9))) == pytest.approx(place_px(state), abs=0.1)
    distances_m = [np.linalg.norm(grip.at_distance(m).position_m) for m in (0, 9, 1e9)]
    assert distances_m == pytest.approx([NEAREST_M, 9, FARTHEST_M], rel=1e-3)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_corner_scales_and_the_top_handle_rolls_as_the_viewer_sees_it(state_of, mirror):
    title = Text(id="title", kind="text", text="Hi", size_m=0.4, position_m=(0, 3, 0), **FREE)
    state = state_of(GREY, title, source_mirror=mirror)
    grip, handles = grip_on(title, state), handles_of(compose(state), "title")
    corner, middle = handles["corner 2"], (handles["corner 0"] + handles["corner 2"]) / 2
    assert grip.handled(handles, "corner 2", corner, 2 * corner - middle).scale == 2
    rolled = grip.handled(handles, "roll", handles["roll"], np.add(middle, (50, 0)))
    state = state_of(GREY, rolled, source_mirror=mirror)
    right_px, down_px = place_px(state, (0, 0, 0.3)) - place_px(state)
    assert right_px > 30
    assert abs(down_px) < 1


def test_handles_stay_in_the_picture_and_an_object_out_of_it_has_none(state_of):
    handles = handles_of(compose(state_of(GREY, BALL.edited(radius_m=1.6))), "ball")
    points = np.array(list(handles.values()))
    assert len(points) == 6
    assert ((points > 0) & (points < (640, 360))).all()
    for position_m in ((9, 3, 0), (0, -3, 0)):
        assert not handles_of(compose(state_of(GREY, BALL.edited(position_m=position_m))), "ball")


def test_there_is_no_grip_while_the_anchor_is_unknown(state_of):
    ball = BALL.edited(anchor="marker")
    assert grip_on(ball, state_of(GREY, ball)) is None
