import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.analysis.horizon import pitch_from_skyline
from app.analysis.people.head import HEAD_RADIUS_M, HeadTracker, find_head
from app.analysis.tracking.marker import CORNERS, MarkerTracker, marker_picture
from app.core import space
from app.core.frame import Frame, Intrinsics
from tests.footage import figure

SIZE = (320, 180)
LENS = Intrinsics().pixel_from_ray(SIZE)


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
    assert before[1] == pytest.approx(HEAD_RADIUS_M * LENS[0, 0] / 20, rel=0.1)
    for _ in range(30):
        tracker.update(np.float32(figure(SIZE, 160, 70, 20, hand=True)), LENS, 1 / 30)
    assert np.linalg.norm(tracker.position_m - before) < 0.005
    opacities = []
    for _ in range(30):
        tracker.update(np.zeros(SIZE[::-1], np.float32), LENS, 1 / 30)
        opacities.append(tracker.fade.opacity)
    assert (opacities[0], opacities[-1]) == (1, 0)
    assert np.abs(np.diff(opacities)).max() < 0.1


@pytest.mark.parametrize("angles", [(20, 50, 0), (-70, 35, 10), (0, 110, -20)])
def test_the_marker_gives_its_full_pose(angles):
    turn, place = (
        space.rotation(0, angles[1], angles[2]) @ space.rotation(angles[0]),
        (0.1, 0.7, -0.05),
    )
    seen = space.project(CORNERS * 0.15 @ turn.T + place, Intrinsics().pixel_from_ray((1280, 720)))
    printed = np.float32([(0, 0), (240, 0), (240, 240), (0, 240)]) - 0.5
    warp = cv2.getPerspectiveTransform(printed, np.float32(seen))
    grey = cv2.warpPerspective(marker_picture(240), warp, (1280, 720), borderValue=255)
    tracker = MarkerTracker()
    tracker.update(Frame(np.dstack([grey] * 3)), 0.15, 0)
    assert np.linalg.norm(tracker.camera_from_marker[:3, 3] - place) < 0.008
    assert space.angle_between_deg(tracker.camera_from_marker[:3, :3], turn) < 1.5


@given(st.integers(20, 160), st.floats(-0.1, 0.1))
def test_the_guessed_horizon_puts_bases_just_below_the_skyline(row, slope):
    rows, columns = np.indices(SIZE[::-1])
    sky = np.float32(rows < row + slope * (columns - 160))
    bases_m = np.array([(-200, 600, 0), (300, 2000, 30), (0, 5000, 120)])
    pitch_deg = pitch_from_skyline(sky, LENS, bases_m)
    x, y = space.project(bases_m @ space.rotation(0, pitch_deg), LENS).T
    below = y - (row + slope * (x - 160))
    assert below.min() > -0.5
    assert below.min() < 25


def test_no_sky_gives_no_guess():
    assert pitch_from_skyline(np.zeros(SIZE[::-1], np.float32), LENS, np.empty((0, 3))) is None
