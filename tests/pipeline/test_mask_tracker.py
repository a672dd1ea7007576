"""The public class for other programs."""

import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest

from hinter import MaskTracker
from hinter.core.errors import HinterError
from hinter.inference.engine import Engine
from tests.footage import as_frames, shaky_pan, town, view, write_video
from tests.networks import PERSON, write_model

PHOTO, SKY = town()


def test_a_late_mask_is_carried_to_each_frame_at_once(key_model, until, monkeypatch):
    turns = shaky_pan(20, span_deg=12)[:10]
    frames = list(as_frames(view(PHOTO, turn) for turn in turns))
    with MaskTracker(key_model, ["sky"]) as tracker:
        until(lambda: tracker.step(frames[0]).age_s is not None)
        monkeypatch.setattr(Engine, "get_result", lambda *_: None)  # no other result ever comes
        *_, last = map(tracker.step, frames[1:])
    stale, truth = (view(SKY.view(np.uint8), turns[n], smooth=False) > 0 for n in (0, -1))
    seen = np.s_[:, :400]
    assert last.age_s == pytest.approx(0.3)
    assert ((last.mask("sky") > 0.5) != truth)[seen].mean() < (stale != truth)[seen].mean() / 4
    assert np.allclose(last.world_from_camera[:3, :3], turns[0].T @ turns[-1], atol=0.06)


def test_it_gives_distances_and_needs_neither_qt_nor_opengl():
    script = """
import sys, hinter
from hinter.sources.demo import Demo
with hinter.MaskTracker(layers=["sky", "depth"], travel=True, threaded=False) as tracker:
    distance_m = tracker.step(Demo().image(0)).distance_m()
print(distance_m[0, 0], 0 < distance_m[-1, 0] < 99, {"PySide6", "moderngl"} & {*sys.modules})
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["inf", "True", "set()"]


def test_a_layer_that_the_model_lacks_is_named(key_model):
    with pytest.raises(HinterError, match="no water layer"):
        MaskTracker(key_model, ["water"])


IMAGE = town((320, 180))[0]


def left_half(rgb):
    return {"car": np.tile(np.arange(40) < 20, (1, 1, 30, 1)).astype(np.float16)}


def numbered(index):
    image = IMAGE.copy()
    image[0, 0] = index
    return image


def test_a_function_gets_the_frame_as_given_on_the_worker(until):
    calls = []

    def model(rgb):
        calls.append((threading.current_thread(), rgb.copy()))
        rgb[:] = 0  # which does not reach the tracker's own copy
        return left_half(rgb)

    with MaskTracker(model, layers=["car"]) as tracker:
        until(lambda: tracker.step(IMAGE).age_s is not None)
        last = tracker.step(IMAGE)
    assert calls[0][0] is not threading.current_thread()
    assert np.array_equal(calls[0][1], IMAGE)
    assert np.array_equal(last.frame.image, IMAGE)
    assert (last.mask("car") > 0.5)[170, [100, 220]].tolist() == [True, False]


def test_a_lag_plays_a_slow_model_with_no_thread():
    calls = []

    def model(rgb):
        calls.append((rgb[0, 0, 0], threading.current_thread()))
        return left_half(rgb)

    with MaskTracker(model, "car", lag=3) as tracker:
        ages = [round(30 * tracker.step(numbered(index)).age_s) for index in range(10)]
    assert calls == [(index, threading.current_thread()) for index in (0, 3, 6, 9)]
    assert ages == [0, 1, 2, 3, 4, 5, 3, 4, 5, 3]


def test_synced_timing_holds_frames_for_their_masks_and_loses_none():
    with MaskTracker(left_half, "car", lag=3, timing="synced") as tracker:
        pushed = [tracker.push(numbered(index)) for index in range(12)]
        held = tracker.flush()
    assert [one.frame.index for due in [*pushed, held] for one in due] == list(range(12))
    assert len(held) >= 3
    assert max(one.age_s for due in pushed for one in due) < 2.5 / 30


def test_the_steps_can_be_switched_off():
    off = dict.fromkeys(["teach", "carry", "panorama", "extend", "steady", "refine"], False)
    frames = as_frames(view(PHOTO, turn) for turn in shaky_pan(20, span_deg=12)[:8])
    with MaskTracker(left_half, "car", lag=10, **off) as tracker:
        first, *_, last = (tracker.step(frame).mask("car") for frame in frames)
    assert np.array_equal(first, last)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: None, "returned NoneType"),
        (lambda: {"bus": np.ones((4, 4))}, "no car layer, only: bus"),
        (lambda: {"car": np.ones((3, 4, 4))}, r"shape \(3, 4, 4\)"),
        (lambda: {"car": np.ones((0, 4))}, r"shape \(0, 4\)"),
        (lambda: {"car": "yes"}, "not an array"),
        (lambda: {"car": np.full((4, 4), np.nan)}, "NaN"),
        (lambda: {"car": np.full((4, 4), -6.0)}, "sigmoid"),
    ],
)
def test_a_function_that_fails_is_told_once_and_the_last_mask_carries_on(fault, message):
    def model(rgb):
        return fault() if rgb[0, 0, 0] in (1, 2) else left_half(rgb)

    with MaskTracker(model, ["car"], threaded=False) as tracker:
        good = tracker.step(numbered(0)).mask("car") > 0.5
        with pytest.raises(HinterError, match=f"Frame 1: The function model .*{message}"):
            tracker.step(numbered(1))
        failing, mended = (tracker.step(numbered(index)) for index in (2, 3))
    assert isinstance(failing.error, HinterError)
    assert ((failing.mask("car") > 0.5) == good).mean() > 0.99
    assert mended.error is None


def test_a_function_that_hangs_is_told_and_may_come_back(until):
    freed = threading.Event()

    def model(rgb):
        if rgb[0, 0, 0] == 1:
            freed.wait()
        return left_half(rgb)

    with MaskTracker(model, ["car"], hung_after_s=1, teach=False) as tracker:
        until(lambda: tracker.step(numbered(0)).age_s is not None)
        with pytest.raises(HinterError, match="gave no result in 1 s"):
            until(lambda: not tracker.step(numbered(1)))
        assert tracker.step(numbered(0)).mask("car")[170, 100] > 0.9
        freed.set()
        until(lambda: tracker.step(numbered(0)).error is None)


def test_a_layer_that_was_not_asked_for_is_an_error_and_not_zeros(key_model):
    with MaskTracker(key_model, "person", threaded=False) as tracker:
        layers = tracker.step(IMAGE)
    assert layers.mask("person").shape == IMAGE.shape[:2]
    with pytest.raises(HinterError, match=r"no mask named sky.*layers=\['person'\]"):
        layers.mask("sky")


def test_a_model_of_people_alone_works_with_the_default_layers(tmp_path):
    model = write_model(tmp_path / "people.onnx", layers={"person": ("sigmoid", 1)})
    with MaskTracker(model, threaded=False) as tracker:
        assert tracker.step(np.full_like(IMAGE, PERSON)).mask("person").min() > 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tracker: tracker.step(None), "RGB array.*None"),
        (lambda tracker: tracker.step(IMAGE / 255), "uint8"),
        (lambda _: Engine(threaded=False).submit(IMAGE), r"pass Frame\(rgb\)"),
        (lambda _: MaskTracker(left_half), r'layers=\["car"\]'),
        (lambda _: MaskTracker(left_half, 7), "list of names"),
        (lambda _: MaskTracker(left_half, "car", lag=-1), "whole number"),
        (lambda _: MaskTracker(left_half, "car", timing="late"), "timing"),
        (lambda _: MaskTracker(None), "a name, a file's path or a function"),
    ],
)
def test_a_wrong_argument_is_told_what_to_pass(call, message):
    with MaskTracker(left_half, "car") as tracker, pytest.raises(HinterError, match=message):
        call(tracker)


def test_the_manuals_first_example_runs_when_saved_as_app_py(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "engine.md").read_text("utf-8")
    (tmp_path / "app.py").write_text(manual.split("```python")[1].split("```")[0], "utf-8")
    write_video(tmp_path / "talk.mp4", [IMAGE] * 3)
    subprocess.run([sys.executable, "app.py"], cwd=tmp_path, check=True)
    assert cv2.imread(str(tmp_path / "last.jpg")).shape == IMAGE.shape
