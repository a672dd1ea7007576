"""While the world stands still, a keyframe's layers stand in for the networks'."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hinter.analysis.nearness import distance_of
from hinter.analysis.reprojection.agreement import agrees
from hinter.analysis.reprojection.warp import DepthSurface, Warp
from hinter.compose.object_region import object_region
from hinter.core import space
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.measure.footage import footage
from hinter.pipeline.keyframing import Keyframing
from hinter.pipeline.models import Models
from hinter.runtime.offline.frames import offline_pipeline, overlapped_states
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo
from tests.footage import as_frames, shaky_pan, view

SIZE = (320, 180)
FARM = Settings().changed({"scene.name": "wind-farm"})


@pytest.fixture(scope="module")
def pan():
    landscape = resized(Demo().image(0), (640, 360))
    return [view(landscape, turn, SIZE, 45, 55) for turn in shaky_pan(14, span_deg=3)]


def played(images, rests=True, settings=FARM):
    """Gives each frame's state as the window would, and the indices that the network saw."""
    found, seen = [], []
    with offline_pipeline(settings) as pipeline:
        pipeline.rests = rests
        for frame in as_frames(images):
            results = pipeline.results
            found += pipeline.step(frame, frame.captured_s)
            pipeline.work_between_frames(found[-1])
            seen += [frame.index] * (pipeline.results - results)
    return found, seen


def sky(state):
    return state.analysis.layers.masks["sky"].confidence > 0.5


def test_in_a_pan_the_network_rests_and_the_masks_stay_the_same(pan):
    reprojected, seen = played(pan)
    worked_out, _ = played(pan, rests=False)
    assert len(seen) <= len(pan) / 2
    apart = [np.mean(sky(a) != sky(b)) for a, b in zip(reprojected, worked_out, strict=True)]
    stale = [np.mean(sky(worked_out[0]) != sky(later)) for later in worked_out]
    assert np.mean(apart) < np.mean(stale) / 4


def exported(frames, settings=FARM):
    """Gives each frame's state as an export would, and how many results the network gave."""
    with offline_pipeline(settings) as pipeline, overlapped_states(pipeline, frames) as found:
        return list(found), pipeline.results


def test_an_export_of_scenery_skips_odd_frames_and_is_no_further_from_the_truth(pan):
    drawn = Demo().true_sky(0) > 0.5
    drawn = resized(np.dstack([255 * drawn.astype(np.uint8)] * 3), (640, 360))
    truth = [view(drawn, turn, SIZE, 45, 55)[..., 0] > 127 for turn in shaky_pan(14, span_deg=3)]
    skipping, results = exported(as_frames(pan))
    every, _ = played(pan, rests=False)
    assert [state.frame.index for state in skipping] == list(range(14))
    assert results == 8  # The last frame is odd, but has none after it.
    wrong = [
        sum(np.sum(sky(a) != b) for a, b in zip(one, truth, strict=True))
        for one in (skipping, every)
    ]
    assert wrong[0] < 1.05 * wrong[1]


def test_an_export_skips_no_frame_with_a_person_or_before_another_epoch(pan):
    speaker = [resized(frame.image, SIZE) for frame in footage(None, 5)]
    assert exported(as_frames(speaker))[1] == 5
    frames = [replace(frame, epoch=frame.index // 2) for frame in as_frames(pan[:4])]
    found, results = exported(frames)
    assert [state.frame.index for state in found] == [0, 1, 2, 3]
    assert results == 4


@pytest.mark.parametrize("appears_at", [3, 4])
def test_an_export_skips_no_frame_beside_a_jump_cut(pan, appears_at):
    still = [pan[0].copy() for _ in range(6)]
    assert exported(as_frames(still))[1] == 4
    for image in still[appears_at:]:
        image[40:, 120:200] = 0
    found, results = exported(as_frames(still))
    assert results == 5
    assert [sky(state)[45:55, 140:180].any() for state in found] == [
        index < appears_at for index in range(6)
    ]


def test_a_keyframe_that_held_stands_in_only_until_the_next_result_is_overdue(pan, monkeypatch):
    images = [pan[0].copy() for _ in range(9)]
    for image in images[3:]:
        image[:] = image[::-1, ::-1] // 8 + image // 8 * 7
    monkeypatch.setattr(Models, "end_rest", lambda _: None)  # as if the network were busy
    stood_in = []
    with offline_pipeline(FARM) as pipeline:
        pipeline.rests = True
        for frame in as_frames(images[:8]):
            (state,) = pipeline.step(frame, frame.captured_s)
            stood_in.append(bool(pipeline._analyzer.reprojected(pipeline.shown)))
            pipeline.work_between_frames(state)
    assert stood_in[1:6] == [True] * 5
    assert not stood_in[7]


@pytest.mark.parametrize("is_before_a_turbine", [True, False])
def test_a_newcomer_wakes_the_network_only_where_it_could_hide_something(pan, is_before_a_turbine):
    region = object_region(played(pan[:1])[0][0], 0.0, SIZE)
    where = region if is_before_a_turbine else 1 - region
    x, y = cv2.minMaxLoc(cv2.distanceTransform(np.pad(where, 1), cv2.DIST_L2, 3))[3]
    images = [pan[0].copy() for _ in range(9)]
    for image in images[3:]:
        cv2.circle(image, (x, y), 5, (200, 20, 200), -1)
    assert played(images)[1] == ([0, 3] if is_before_a_turbine else [0, 8])


@pytest.mark.parametrize("changes", [{"view.mode": "mask"}, {"view.compare": True}])
def test_whoever_looks_at_the_masks_gets_every_frames_own(pan, changes):
    assert played(pan[:3], settings=FARM.changed(changes))[1] == [0, 1, 2]


def test_the_network_skips_frames_beside_a_slow_speaker_and_takes_each_when_she_is_quick(
    monkeypatch,
):
    monkeypatch.setattr(Keyframing, "begin", lambda *_: None)
    speaker = next(iter(footage(None, 1))).image
    steps_px = [2] * 16 + [30] * 4
    images = [resized(speaker.copy(), SIZE) for _ in steps_px]
    for image, moved_px in zip(images, np.cumsum(steps_px), strict=True):
        image[50:, 120:] = resized(np.roll(speaker, -moved_px, axis=1), SIZE)[50:, 120:]
    _, seen = played(images, settings=FARM.changed({"scene.name": "title"}))
    assert np.diff([index for index in seen if 7 < index < 17]).tolist() == [3, 3]
    assert seen[-3:] == [17, 18, 19]


def test_a_post_before_a_wall_moves_by_its_parallax_and_comes_nearer():
    lens = Frame(np.zeros((180, 320, 3), np.uint8)).projection
    rays = lens.rays(np.dstack(np.meshgrid(*map(np.arange, SIZE))).reshape(-1, 2))

    def distances_from(eye):
        """A post of 0.6 m stands 3 m ahead, and a wall 12 m."""
        to_post, to_wall = ((ahead_m - eye[1]) / rays[:, 1] for ahead_m in (3, 12))
        is_post = np.abs(eye[0] + to_post * rays[:, 0]) < 0.3
        return np.where(is_post, to_post, to_wall).reshape(180, 320).astype(np.float32)

    eye = np.array([0.1, 0.2, 0.0])
    before, after = distances_from(np.zeros(3)), distances_from(eye)
    warp = Warp(DepthSurface(lens, 1 / before), space.pose(np.eye(3), -eye))
    errors = np.abs(distance_of(warp.nearness(1 / (1 + before))) / after - 1)
    assert np.median(errors[after < 5]) < 0.005
    # It has moved by 9 pixels. What it uncovers is not known, so only its own pixels count.
    assert np.mean(errors[after < 5] > 0.05) < 0.04
    assert np.mean((after < 5) & (before > 5)) / np.mean(after < 5) > 0.15


def test_noise_and_a_pixels_shift_agree_but_a_larger_shift_does_not():
    rng = np.random.default_rng(0)
    picture = cv2.resize(rng.integers(0, 256, (9, 16, 3), np.uint8), SIZE, interpolation=0)
    noisy = np.clip(picture + rng.normal(0, 4, picture.shape), 0, 255).astype(np.uint8)
    region = np.pad(np.ones((160, 300), np.uint8), 10)
    assert agrees(picture, np.roll(noisy, 1, axis=1), region)
    assert not agrees(picture, np.roll(noisy, 4, axis=1), region)
