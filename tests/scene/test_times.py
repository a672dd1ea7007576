"""Starts, ends, entrances, keys and cues, as pixels and as edits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.core.frame import Frame
from hinter.editing import retiming
from hinter.pipeline.cues import Cues
from hinter.scene.objects.planet import Planet
from hinter.scene.scene import Scene
from tests.staging import GREY, alone, before_us

TIMED = Planet(id="a", kind="planet", start_s=1, end_s=3, keys=[{"time_s": 2}], cue=4)


def cover(renderer, time_s, **timing):
    planet = before_us("planet", radius_m=0.3, start_s=1, end_s=5, transition_s=1, **timing)
    return alone(renderer, planet, time_s=time_s)[..., 3] / 255


def middle(alpha):
    return [np.average(axis, weights=alpha) for axis in np.indices(alpha.shape)[::-1]]


def test_an_object_shows_from_its_start_until_just_before_its_end(renderer):
    shows = [cover(renderer, time_s).any() for time_s in (0.99, 1, 4.99, 5)]
    assert shows == [False, True, True, False]


@pytest.mark.parametrize(
    ("transition", "dimmer", "smaller", "moved"),
    [
        ("fade", True, False, (0, 0)),
        ("grow", False, True, (0, 0)),
        ("slide", False, False, (-1, 0)),
        ("rise", False, True, (0, 1)),
    ],
)
def test_each_entrance_is_its_own_and_ends_in_place(renderer, transition, dimmer, smaller, moved):
    at_rest, coming = cover(renderer, 2), cover(renderer, 1.4, entrance=transition)
    assert np.array_equal(cover(renderer, 2, entrance=transition), at_rest)
    assert (coming.max() < 0.9) == dimmer
    assert ((coming > 0).sum() < 0.9 * (at_rest > 0).sum()) == smaller
    assert tuple(np.sign(np.subtract(middle(coming), middle(at_rest)).round(-1))) == moved


def test_keys_ease_between_their_poses_and_hold_outside(renderer):
    keys = [{"time_s": t, "position_m": (x, 2.5116, 0)} for t, x in ((4, 0.5), (2, -0.5))]
    across = [middle(cover(renderer, t, keys=keys))[0] - 319.5 for t in (1, 2.5, 3, 4.5)]
    assert across == pytest.approx([-100, -69, 0, 100], abs=2)


@pytest.mark.parametrize(
    ("grip_s", "to_s", "wanted"),
    [(1, 0.5, (0.5, 3, 2)), (3, 9, (1, None, 2)), (2, 2.5, (1, 3, 2.5)), (1.5, 0, (0, 2, 1))],
    ids=["start", "end", "key", "whole"],
)
def test_a_drag_moves_what_it_grips(grip_s, to_s, wanted):
    moved = retiming.grip_at(TIMED, grip_s, 0.1, 9)(to_s)
    assert (moved.start_s, moved.end_s, moved.keys[0].time_s) == wanted


@given(st.floats(0, 9), st.floats(0, 9))
def test_no_drag_makes_an_object_that_ends_before_it_starts(grip_s, to_s):
    moved = (retiming.grip_at(TIMED, grip_s, 0.1, 9) or (lambda _: TIMED))(to_s)
    assert 0 <= moved.start_s < (moved.end_s or 9)


def test_live_an_object_waits_for_its_key_and_leaves_with_the_next_press():
    cues, scene = Cues(live=True), Scene(objects=[TIMED])

    def shows(time_s, pressed=None):
        frame = Frame(GREY, time_s=time_s)
        if pressed:
            cues.press(pressed, scene, frame)
        return bool(TIMED.presence(time_s, cues.at(scene, frame)).share)

    assert [shows(2), shows(3, 1), shows(4, 4), shows(60), shows(61, 4)] == [0, 0, 1, 1, 0]
