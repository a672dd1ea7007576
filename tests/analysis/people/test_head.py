import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.analysis.people.head import HEAD_RADIUS_M, HeadTracker, find_head
from hinter.core.camera import Projection
from hinter.core.frame import Intrinsics
from tests.footage import figure

SIZE = (320, 180)
LENS = Projection(Intrinsics().pixel_from_ray(SIZE), SIZE)


@given(st.integers(90, 230), st.integers(50, 80), st.integers(6, 24), st.booleans())
def test_the_head_is_found_with_or_without_a_raised_hand(x, y, radius, hand):
    head = find_head(np.float32(figure(SIZE, x, y, radius, hand)))
    assert np.hypot(head.x - x, head.y - (y - 0.3 * radius)) < 0.35 * radius + 0.5
    assert head.radius == pytest.approx(radius, rel=0.15, abs=0.8)


def test_a_small_head_on_a_wide_body_is_not_mistaken_for_a_hand():
    person = np.float32(figure(SIZE, 160, 40, 12))
    person[62:, 115:205] = 1
    assert find_head(person).y < 45


@given(st.integers(0, 2**32 - 1), st.floats(0, 1))
def test_any_mask_gives_a_head_inside_the_frame_or_none(seed, level):
    noise = cv2.resize(np.random.default_rng(seed).random((6, 9), np.float32), SIZE)
    head = find_head(np.float32(noise > level))
    assert not head or (0 <= head.x < 320 and 0 <= head.y < 180 and head.radius > 0)


def test_the_head_holds_still_as_a_hand_rises_and_fades_when_they_leave():
    tracker = HeadTracker()
    tracker.update(np.float32(figure(SIZE, 160, 70, 20)), LENS, 0)
    before = tracker.position_m
    assert before[1] == pytest.approx(HEAD_RADIUS_M * LENS.focal_px / 20, rel=0.1)
    for _ in range(30):
        tracker.update(np.float32(figure(SIZE, 160, 70, 20, hand=True)), LENS, 1 / 30)
    assert np.linalg.norm(tracker.position_m - before) < 0.005
    opacities = []
    for _ in range(30):
        tracker.update(np.zeros(SIZE[::-1], np.float32), LENS, 1 / 30)
        opacities.append(tracker.fade.opacity)
    assert (opacities[0], opacities[-1]) == (1, 0)
    assert np.abs(np.diff(opacities)).max() < 0.1
