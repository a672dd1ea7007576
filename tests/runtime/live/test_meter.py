from dataclasses import replace

import pytest

from hinter.runtime.live.meter import DropCounter, Meter
from hinter.runtime.live.status import Update
from hinter.sources.player import FrameNumber
from tests.staging import state_of, with_analysis

STATE = state_of(size=(4, 4), age_s=0.1)


def show(meter, before, player=1):
    """Frames come at 30 Hz, and take 50 ms to reach the screen."""
    state = with_analysis(STATE, frame=replace(STATE.frame, captured_s=before / 30))
    meter.shown(Update(None, state, FrameNumber(player, before)), before / 30 + 0.05)


def test_gaps_count_but_not_repeats_skips_or_a_new_source():
    counter = DropCounter()
    for number in (
        FrameNumber(1, 5),
        FrameNumber(1, 6),
        FrameNumber(1, 6),
        None,
        FrameNumber(1, 9),
    ):
        counter.saw(number)
    assert counter.dropped == 2
    counter.skip()
    for number in (FrameNumber(1, 50), FrameNumber(2, 70), FrameNumber(2, 72)):
        counter.saw(number)
    assert counter.dropped == 3


def test_showing_every_other_frame_twice_is_half_the_rate_and_half_are_dropped():
    meter = Meter()
    for before in range(0, 41, 2):
        show(meter, before)
        show(meter, before)
        reading = meter.read(results=before // 2, now_s=before / 30 + 0.05)
    assert reading == pytest.approx((15, 15, 0.1, 0.05, 20))


def test_a_new_source_starts_the_count_afresh_and_a_silent_one_has_no_rate():
    meter = Meter()
    for before, player in ((0, 1), (9, 1), (20, 2), (22, 2)):
        show(meter, before, player)
    assert meter.read(0, 60.0) == (0, 0, None, None, 1)
