"""A slow model teaches the fast one: real networks, on footage whose true masks are known."""

import threading
from contextlib import closing

import cv2
import numpy as np
import pytest

from hinter import Engine, MaskTracker
from hinter.inference.distillation.student import Student
from hinter.measure.late_masks import played_late
from hinter.measure.things import j_and_f, score_late_truth
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from hinter.scene.settings import ModelSettings, Settings
from tests.footage import as_frames, figure, textured, town, with_person

SIZE = (320, 180)
GROUND = town(SIZE)[0]
NO_TEACHING = Settings().changed({"occlusion.teach": False})


def walker(index):
    """A figure that crosses the town, and raises a hand that no earlier mask has."""
    mask = figure(SIZE, 50 + 9 * index, 60, 16, hand=index > 7)
    return with_person(GROUND, mask, (9 * index, 0)), mask


def played(scene, count, lag, settings=None, teacher=None):
    images, truths = zip(*map(scene, range(count)), strict=True)
    mask_at = teacher or truths.__getitem__
    masks = list(played_late(as_frames(images), "thing", mask_at, lag, settings or Settings()))
    return masks, truths


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def test_the_student_follows_a_thing_that_the_carry_loses():
    taught, truths = played(walker, 20, lag=30)
    carried, _ = played(walker, 20, lag=30, settings=NO_TEACHING)
    assert iou(taught[-1], truths[-1]) > max(0.85, iou(carried[-1], truths[-1]))
    hand = truths[-1] & ~figure(SIZE, 50 + 9 * 19, 60, 16)
    assert taught[-1][hand].mean() > 0.5 > carried[-1][hand].mean()


def test_the_users_model_has_the_last_word_on_which_of_two_alike_is_meant():
    def pair(index):
        left, right = (figure(SIZE, x + 2 * index, 60, 16) for x in (70, 210))
        return with_person(GROUND, left | right, (2 * index, 0)), left

    masks, truths = played(pair, 16, lag=30)
    assert iou(masks[-1], truths[-1]) > 0.85


def test_where_the_picture_is_unchanged_the_mask_is_the_teachers_own():
    stripes = np.tile(np.arange(SIZE[0]) // 10 % 2, (SIZE[1], 1)).astype(np.float32)
    student = Student()
    student.see(1, GROUND, is_teachers=True)
    student.learn({"stripes": stripes})
    mask, taught_at = student.see(2, GROUND.copy())["stripes"]
    assert taught_at == 1
    assert np.allclose(mask, cv2.resize(stripes, mask.shape[::-1]), atol=1e-5)


def test_it_falls_back_to_the_stale_mask_where_the_picture_says_nothing_of_it():
    wall = textured((640, 180), (120, 120, 120), strength=60)
    fixed = np.zeros(SIZE[::-1], bool)
    fixed[50:130, 120:220] = True
    masks, _ = played(lambda index: (wall[:, 6 * index :][:, :320].copy(), fixed), 18, lag=6)
    assert iou(masks[11], fixed) < 0.8  # until a result shows the student to be wrong
    assert iou(masks[-1], fixed) > 0.9


def test_a_thing_that_the_model_no_longer_finds_is_gone():
    def found(index):
        return walker(index)[1] & (index < 6)

    masks, _ = played(walker, 14, lag=6, teacher=found)
    assert masks[11].any()
    assert not masks[12].any()


def test_nothing_is_shown_after_a_cut_until_the_model_has_seen_the_new_shot():
    def shots(index):
        image, mask = walker(index)
        if index >= 4:
            image = with_person(textured(SIZE, (120, 120, 120), 3, strength=90), mask)
        return image, mask

    masks, truths = played(shots, 13, lag=6)
    assert not masks[8].any()
    assert iou(masks[12], truths[12]) > 0.7


@pytest.mark.parametrize(("lag", "timing"), [(0, "live"), (3, "live"), (6, "synced")])
def test_it_costs_nothing_if_the_model_keeps_up_or_is_waited_for(lag, timing, monkeypatch):
    monkeypatch.delattr(Student, "see")
    with MaskTracker(lambda rgb: rgb[..., 0] > 190, "thing", lag=lag, timing=timing) as tracker:
        *_, last = (tracker.step(walker(index)[0]) for index in range(14))
    assert last.mask("thing").max() > 0.9


def test_the_switch_takes_effect_at_once_and_the_compare_view_keeps_the_stale_mask():
    settings = Settings().changed({"scene.name": "empty", "occlusion.timing": "live"})
    frames = list(as_frames(walker(index)[0] for index in range(13)))
    with closing(Models(ModelSettings(names=()), lag=30)) as models:
        models.add(Engine(lambda rgb: rgb[..., 0] > 170, layers=["thing"], threaded=False))
        pipeline = Pipeline(models, settings, ["thing"], real_time=False)
        *_, taught = (pipeline.step(frame, frame.captured_s)[0] for frame in frames[:-1])
        pipeline.change(settings.changed({"occlusion.teach": False, "occlusion.carry": False}))
        stale = pipeline.step(frames[-1], frames[-1].captured_s)[0]
    layers = taught.analysis.layers
    assert layers.age_s == pytest.approx(11 / 30)
    assert iou(layers.masks["thing"].confidence > 0.5, walker(11)[1]) > 0.8
    assert iou(layers.raw["thing"].confidence > 0.5, walker(0)[1]) > 0.95
    assert iou(stale.analysis.layers.masks["thing"].confidence > 0.5, walker(0)[1]) > 0.95


def test_live_the_picture_never_waits_for_a_fit(until, monkeypatch):
    answer, fitting, fit, ended = (threading.Event() for _ in range(4))
    learn = Student.learn
    answers = iter([answer])

    def held_learn(student, masks):
        fitting.set()
        fit.wait()
        learn(student, masks)

    def model(rgb):
        next(answers, ended).wait()  # The second call never ends.
        return rgb[..., 0] > 170

    monkeypatch.setattr(Student, "learn", held_learn)
    with MaskTracker(model, ["thing"]) as tracker:
        try:
            for index in range(12):
                tracker.step(walker(index)[0])
            answer.set()
            image, truth = walker(12)
            until(lambda: tracker.step(image) and fitting.is_set())
            assert not tracker.step(image).mask("thing").any()
            fit.set()
            until(lambda: iou(tracker.step(image).mask("thing") > 0.5, truth) > 0.8)
        finally:
            for event in (answer, fit, ended):
                event.set()


def test_j_and_f_counts_an_outline_as_right_within_eight_pixels():
    truth = np.zeros((480, 854), bool)
    truth[:, :400] = True
    near, far = np.roll(truth, 8, 1) | truth, np.roll(truth, 9, 1) | truth
    assert j_and_f(near, truth) == pytest.approx(50 * 400 / 408 + 50)
    assert j_and_f(far, truth) == pytest.approx(50 * 400 / 409)


def test_a_real_dog_is_followed_from_masks_that_are_a_second_late(shared):
    scores = score_late_truth(shared / "data/things/dog", [24], Settings(), lambda: None)
    assert scores["24"]["refined"] > 78
