"""The bundled depth, and the bundled masks for a lone depth model."""

import numpy as np
import pytest

from hinter import Engine, Frame, HinterError
from hinter.pipeline import on_demand
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings
from tests import conventions
from tests.footage import town

IMAGE, IS_SKY = town((640, 360))


@pytest.fixture
def loaded(monkeypatch):
    """The names of the networks that were loaded on demand."""
    names = []

    def engine(*arguments, **more):
        made = Engine(*arguments, **more)
        names.append(made.name)
        return made

    monkeypatch.setattr(on_demand, "Engine", engine)
    return names


def first_state(scene, *models):
    settings = Settings().changed({"model.names": [*map(str, models)], "scene.name": scene})
    with offline_pipeline(settings) as pipeline:
        return next(states(pipeline, [Frame(IMAGE)])), pipeline.scene_name


def test_depth_is_not_loaded_for_a_scene_that_does_not_use_it(loaded):
    state, scene = first_state("auto", "fast")
    assert (scene, loaded, state.analysis.depth) == ("wind-farm", [], None)


def test_the_room_gets_depth_on_its_first_frame(loaded):
    state, _ = first_state("room", "fast")
    assert loaded == ["fast-depth"]
    assert state.analysis.layers.masks.keys() == {"sky", "person", "depth"}


def test_another_depth_model_beats_the_bundled_one_in_any_order(loaded, tmp_path):
    own = conventions.depth(tmp_path / "own.onnx")
    alone, _ = first_state("room", own)
    for models in ((own, "fast"), ("fast", own)):
        both, _ = first_state("room", *models)
        raws = (state.analysis.layers.raw["depth"].confidence for state in (alone, both))
        assert np.array_equal(*raws)
    assert loaded == []


def test_fast_supplies_what_a_lone_depth_model_lacks(loaded, tmp_path):
    state, _ = first_state("wind-farm", conventions.depth(tmp_path / "own.onnx"))
    assert loaded == ["fast"]
    assert state.analysis.layers.masks["sky"].confidence.mean() == pytest.approx(
        IS_SKY.mean(), abs=0.05
    )


def test_an_engine_refuses_depth_that_its_model_cannot_give(key_model):
    with pytest.raises(HinterError, match="gives no depth"):
        Engine(key_model, depth=True)
