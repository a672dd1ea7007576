"""The jitter buffer, on a made-up clock."""

import numpy as np
import pytest

from hinter.runtime.live.playout import PLAYOUT_DELAY_S, Playout
from hinter.runtime.live.status import Update


def shown_ms(arrivals_ms, has_times=True):
    """Gives when each frame of a file at 25 fps shows, by its number."""
    playout, shown = Playout(), {}
    for now_ms in range(max(arrivals_ms) + 200):
        for number in np.flatnonzero(np.equal(arrivals_ms, now_ms)).tolist():
            due_s = number / 25 + PLAYOUT_DELAY_S if has_times else None
            playout.add(Update(None, None, number, due_s))
        is_due = playout.wait_s(now_ms / 1000) == 0
        if update := playout.take(now_ms / 1000):
            shown[update.number] = now_ms
        assert is_due == bool(update)
    return shown


def test_frames_that_are_made_unevenly_show_evenly():
    shown = shown_ms([10, 115, 115, 130, 170])
    assert list(shown) == [0, 1, 2, 3, 4]
    assert np.diff(list(shown.values())) == pytest.approx([40] * 4, abs=1)


def test_after_a_long_stall_the_picture_catches_up_at_once():
    shown = shown_ms([10] + [400] * 9)
    assert list(shown)[:2] in ([0, 6], [0, 7])
    assert shown[9] == pytest.approx(9 * 40 + 1000 * PLAYOUT_DELAY_S, abs=1)


def test_of_a_cameras_frames_the_newest_shows_with_no_delay():
    assert shown_ms([10, 115, 115, 116], has_times=False) == {0: 10, 2: 115, 3: 116}
