import numpy as np

from hinter.core.frame import Frame
from hinter.runtime.live.adaptive_quality import LEVELS, AdaptiveQuality

IMAGE = np.zeros((2, 2, 3), np.uint8)


def qualities(rate_hz, seconds, source_hz=30):
    """`rate_hz` gives the display rate at a quality and a time."""
    adapting, now_s, seen = AdaptiveQuality(), 10.0, []
    while now_s < 10 + seconds:
        adapting.drawn(Frame(IMAGE, int(now_s * source_hz)), now_s)
        seen.append(adapting.quality)
        now_s += 1 / rate_hz(adapting.quality, now_s - 10)
    return seen


def test_masks_give_way_first_then_pixels_and_both_come_back():
    seen = qualities(lambda quality, time_s: 12 if time_s < 20 else 30, 70)
    assert list(dict.fromkeys(seen)) == list(LEVELS)
    assert seen[-1] == LEVELS[0]
    assert str(LEVELS[3]) == "To keep up: a mask every 4 frames, softer meshes, 75% resolution"


def test_a_level_that_keeps_failing_is_tried_ever_less_often():
    seen = qualities(lambda quality, _: 30 if quality.mask_every > 1 else 18, 600)
    assert seen[-9000:].count(LEVELS[0]) < 300


def test_a_slow_camera_or_a_very_fast_one_lowers_nothing():
    assert {
        *qualities(lambda *_: 10, 30, source_hz=10),
        *qualities(lambda *_: 40, 30, source_hz=120),
    } == {LEVELS[0]}
