"""Other models through the pipeline and the shaders."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from hinter import HinterError
from hinter.compose.anchors import anchors_of
from hinter.compose.compose import compose
from hinter.core.frame import Frame
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from tests import conventions
from tests.conventions import NEAR, PICTURE
from tests.networks import PERSON
from tests.staging import with_analysis, with_scene

FRAME = Frame(PICTURE)
LENS = FRAME.projection


@pytest.fixture
def using(tmp_path):
    def settings(*builders, **changes):
        names = [str(build(tmp_path / f"{index}.onnx")) for index, build in enumerate(builders)]
        changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
        return Settings().changed({"model.names": names, **changes})

    return settings


def first_state(settings):
    with offline_pipeline(settings, layers=["person"]) as pipeline:
        return next(states(pipeline, [FRAME]))


def shows(renderer, state, pixel, distance_m, layer):
    place_m = LENS.rays(np.array([pixel]))[0] * distance_m
    ball = {"id": "a", "kind": "planet", "anchor": "screen", "position_m": place_m.tolist()}
    scene = Scene(objects=[ball | {"radius_m": distance_m / 100, "hidden_by": [layer]}])
    return bool(
        (renderer.image(compose(with_scene(state, scene))) != PICTURE)[pixel[1], pixel[0]].any()
    )


def test_an_object_passes_between_two_people(using, renderer):
    state = first_state(using(conventions.yolo_masks))
    between_m = 2 * state.layer_distance_m("person")
    assert not shows(renderer, state, (240, 200), between_m, "person")
    assert shows(renderer, state, (460, 190), between_m, "person")
    assert not shows(renderer, state, (460, 190), 4 * between_m, "person")


def test_depth_hides_what_is_behind_each_pixel(using, renderer):
    with offline_pipeline(using(conventions.depth)) as pipeline:
        state = next(states(pipeline, [FRAME]))
    assert pipeline.scene_name == "room"
    seen = [
        shows(renderer, state, at, d, "depth")
        for d in (0.6, 1.5, 4)
        for at in ((240, 200), (500, 200), (500, 40))
    ]
    assert seen == [True, True, True, False, True, True, False, False, True]


def test_a_real_mask_beats_a_body_shape_and_keypoints_give_head_and_hands(using):
    state = first_state(using(conventions.matte, conventions.yolo_pose, scene_name="hands"))
    person = cv2.resize(state.analysis.layers.masks["person"].confidence, FRAME.size) > 0.5
    assert (person == (PICTURE == PERSON).all(axis=2)).mean() > 0.995
    for anchor, keypoint in {"head": 0, "left_hand": 9, "right_hand": 10}.items():
        pixel = LENS.pixels(anchors_of(state)[anchor].camera_from_anchor[None, :3, 3])[0]
        assert np.linalg.norm(pixel - conventions.skeleton(NEAR)[keypoint]) < 25


@pytest.mark.parametrize("mode", ["async", "sync", "async,sync", "sync,async"])
def test_a_matte_runs_on_each_persons_crop_in_any_mix_of_modes(using, until, mode):
    image = PICTURE.copy()
    image[20:70, 540:600] = PERSON  # outside every box
    settings = using(conventions.yolox, conventions.matte, model_on_boxes=True, model_mode=mode)
    with closing(Models(settings.model, threaded=True)) as models:
        pipeline = Pipeline(models, settings, ["person"])
        pipeline.step(Frame(image, captured_s=0), 99)
        until(lambda: pipeline.step(None, 99) or pipeline.results == 2)
        state = pipeline.again()
    person = cv2.resize(state.analysis.layers.masks["person"].confidence, FRAME.size) > 0.5
    assert (person == (PICTURE == PERSON).all(axis=2)).mean() > 0.995
    assert len(state.analysis.people.instances) == 2


def test_crops_need_a_first_model_that_finds_boxes(using):
    with pytest.raises(HinterError, match="finds boxes"):
        Models(using(conventions.matte, conventions.ddrnet, model_on_boxes=True).model)


def test_each_model_keeps_its_own_pace_and_the_last_to_give_a_layer_wins(using, until):
    settings = using(
        conventions.ddrnet, conventions.matte, model_mode="async,sync", occlusion_timing="live"
    )
    with closing(Models(settings.model, threaded=True)) as models:
        pipeline = Pipeline(
            models, settings.changed({"model.slow_s": 0}), ["sky", "person"], real_time=False
        )
        pipeline.step(FRAME, 0)
        until(lambda: pipeline.step(None, 0) or pipeline.results == 2)
        models.slow_down = lambda _: None
        models.engines[0].slow_s = 60
        for index in range(5):
            state = pipeline.step(Frame(PICTURE.copy(), index), 0)[0]
    assert pipeline.results == 7
    assert state.analysis.layers.raw["person"].confidence.shape == (256, 256)


def test_the_classes_view_gives_each_class_a_colour(using, renderer):
    state = first_state(using(conventions.deeplab, view_mode="classes"))
    grey = with_analysis(state, frame=Frame(np.full_like(PICTURE, 128)))
    assert len(np.unique(renderer.image(compose(grey)).reshape(-1, 3), axis=0)) == 3


@pytest.mark.parametrize("mirror", [False, True])
def test_the_overlay_draws_boxes_and_skeletons_where_they_are(using, renderer, mirror):
    state = first_state(
        using(conventions.yolo_pose, scene_name="empty", view_overlay=True, source_mirror=mirror)
    )
    drawn = (renderer.image(compose(state))[:, :: -1 if mirror else 1] != PICTURE).any(axis=2)
    x, y = conventions.skeleton(NEAR)[7].astype(int)
    assert drawn[y, x]
    assert drawn[200, 158:163].any()
    assert not drawn[300, 400:].any()
