"""The pipeline in real-time mode, on a made-up clock: `lag` plays the model's slowness."""

import itertools
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hinter.analysis.motion.history import TrackedFrame
from hinter.core.frame import Frame
from hinter.pipeline import timing
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from tests.footage import as_frames, textured, town, with_person
from tests.networks import LAND

GROUND = textured((1280, 360), LAND)


def disc(index):
    mask = cv2.circle(np.zeros((360, 1280), np.uint8), (100 + 20 * index, 180), 70, 1, -1)
    return with_person(GROUND, mask > 0, (20 * index, 0))


def play(settings, mode, lag, frames):
    """Each state with the time at which it came."""
    with closing(Models(settings.model, lag=lag)) as models:
        pipeline = Pipeline(models, settings.changed({"occlusion.timing": mode}), ["person", "sky"])
        return pipeline, [
            (state, f.captured_s) for f in frames for state in pipeline.step(f, f.captured_s + 1e-6)
        ]


def miss_px(state, masks):
    _, columns = np.nonzero(cv2.resize(masks["person"].confidence, state.frame.size) > 0.5)
    return abs(columns.mean() - 100 - 20 * state.frame.index)


def test_live_never_delays_and_shows_the_masks_age(keyed):
    _, shown = play(keyed, "live", 3, as_frames(map(disc, range(30))))
    assert all(state.frame.captured_s == now_s for state, now_s in shown)
    assert {round(state.analysis.layers.age_s * 30) for state, _ in shown[6:]} == {3, 4, 5}
    assert min(miss_px(state, state.analysis.layers.raw) for state, _ in shown[6:]) > 55


def test_synced_meets_each_mask_and_shows_every_frame_at_an_even_pace(keyed):
    _, shown = play(keyed, "synced", 3, as_frames(map(disc, range(45))))
    assert [state.frame.index for state, _ in shown] == list(range(len(shown)))
    assert max(miss_px(state, state.analysis.layers.masks) for state, _ in shown) < 6
    assert np.allclose(np.diff([now_s for _, now_s in shown[10:]]), 1 / 30)


def test_the_synced_queue_is_bounded(keyed, monkeypatch):
    monkeypatch.setattr(timing, "MAX_QUEUE_BYTES", 5 * GROUND.nbytes)
    _, shown = play(keyed, "synced", 100, as_frames(map(disc, range(20))))
    assert len(shown) >= 15


@pytest.mark.parametrize(("lag", "synced"), [(1, True), (10, False)])
def test_auto_syncs_only_with_a_quick_model(keyed, lag, synced):
    pipeline, shown = play(keyed, "auto", lag, as_frames(map(disc, range(45))))
    assert pipeline.timing.synced == synced
    assert max(now_s - state.frame.captured_s for state, now_s in shown) < 3.1 / 30


def test_auto_does_not_hunt_when_the_model_is_on_the_edge():
    rng, clock, modes = np.random.default_rng(0), timing.Timing(), []
    image = np.zeros((2, 2, 3), np.uint8)
    edge = (timing.AUTO_SYNCS_BELOW + timing.AUTO_GOES_LIVE_ABOVE) / 2
    done_s = np.arange(900) / 30 + (edge + rng.uniform(-0.5, 0.5, 900)) / 30
    for tick in range(9000):
        if tick % 10 == 0:
            frame = Frame(image, time_s=tick / 300, captured_s=tick / 300)
            clock.add(TrackedFrame(tick // 10, frame, None, None))
        list(clock.due("auto", np.searchsorted(done_s, tick / 300) - 1, tick / 300))
        modes.append(clock.synced)
    assert np.count_nonzero(np.diff(modes)) <= 1


def test_a_new_size_drops_the_old_result(keyed):
    small = list(itertools.islice(as_frames(map(disc, range(9))), 7))
    large = replace(small[-1], image=town((1280, 720))[0], index=7, epoch=2, captured_s=0.3)
    _, shown = play(keyed, "live", 5, [*small, large])
    last = shown[-1][0]
    assert last.frame.size == (1280, 720)
    assert last.analysis.layers.masks["person"].confidence.max() < 0.1


def test_a_photo_is_segmented_once_and_refined_once(keyed):
    pipeline, shown = play(keyed, "auto", 0, as_frames([disc(0)] * 20))
    assert (pipeline.results, len(shown)) == (1, 20)
    assert len({id(state.analysis.layers.masks["person"]) for state, _ in shown}) == 1


def shown_at_ms(clock, bunch):
    """When each of the frames that came together is due, with a look every millisecond."""
    for serial in range(bunch):
        frame = Frame(GROUND, time_s=serial / 30, captured_s=0)
        clock.add(TrackedFrame(serial, frame, None, None))
    due = [(one.serial, ms) for ms in range(200) for one in clock.due("live", bunch, ms / 1000)]
    assert [serial for serial, _ in due] == list(range(bunch))
    return [ms for _, ms in due]


def test_a_bunch_of_frames_is_spread_out_so_that_each_is_seen():
    assert shown_at_ms(timing.Timing(), 3) == pytest.approx([0, 20, 40], abs=2)
    assert shown_at_ms(timing.Timing(spaced=False), 3) == [0, 0, 0]


def test_a_long_backlog_is_not_played_out_late():
    times_ms = shown_at_ms(timing.Timing(), 12)
    assert times_ms == pytest.approx([0] * 8 + [20, 40, 60, 80], abs=4)


def test_a_machine_that_drops_frames_shows_each_as_it_comes():
    """It looks at every third frame, and only then. Each mask is there by the next look."""
    clock, late_s = timing.Timing(), []
    for serial in range(60):
        now_s = serial / 10
        frame = Frame(GROUND, index=3 * serial, time_s=now_s, captured_s=now_s)
        clock.add(TrackedFrame(serial, frame, None, None))
        late_s += [now_s - one.frame.captured_s for one in clock.due("auto", serial - 1, now_s)]
    assert not clock.synced
    assert late_s[-30:] == [0] * 30
