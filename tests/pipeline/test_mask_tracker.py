"""The public class for other programs."""

import subprocess
import sys

import numpy as np
import pytest

from hinter import MaskTracker
from hinter.core.errors import HinterError
from hinter.inference.engine import Engine
from tests.footage import as_frames, shaky_pan, town, view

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
