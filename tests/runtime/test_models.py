"""Other models through the pipeline and the shaders."""

from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from app import HinterError
from app.analysis.layers.mask import Mask
from app.core import space
from app.core.frame import Frame
from app.runtime.models import Models
from app.runtime.offline import offline_pipeline
from app.runtime.pipeline import Pipeline
from app.scene.scene import Scene
from app.scene.settings import Settings
from tests import conventions
from tests.conventions import NEAR, PICTURE
from tests.networks import PERSON

FRAME = Frame(PICTURE)
LENS = FRAME.intrinsics.pixel_from_ray(FRAME.size)


@pytest.fixture
def using(tmp_path):
    def settings(*builders, **changes):
        names = [str(build(tmp_path / f"{index}.onnx")) for index, build in enumerate(builders)]
        changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
        return Settings().changed({"model.names": names, **changes})

    return settings


def first_shot(settings):
    with offline_pipeline(settings, layers=["person"]) as pipeline:
        return next(shots(pipeline, [FRAME]))


def shows(renderer, shot, pixel, distance_m, layer):
    place_m = space.rays(np.array([pixel]), LENS)[0] * distance_m
    ball = {"id": "a", "kind": "planet", "anchor": "screen", "position_m": place_m.tolist()}
    scene = Scene(objects=[ball | {"radius_m": distance_m / 100, "hidden_by": [layer]}])
    return bool((renderer.image(replace(shot, scene=scene)) != PICTURE)[pixel[1], pixel[0]].any())


def test_an_object_passes_between_two_people(using, renderer):
    shot = first_shot(using(conventions.yolo_masks))
    between_m = 2 * shot.distances_m["person"]
    assert not shows(renderer, shot, (240, 200), between_m, "person")
    assert shows(renderer, shot, (460, 190), between_m, "person")
    assert not shows(renderer, shot, (460, 190), 4 * between_m, "person")


def test_depth_hides_what_is_behind_each_pixel(using, renderer):
    with offline_pipeline(using(conventions.depth)) as pipeline:
        shot = next(shots(pipeline, [FRAME]))
    assert pipeline.scene_name == "room"
    seen = [
        shows(renderer, shot, at, d, "depth")
        for d in (0.6, 1.5, 4)
        for at in ((240, 200), (500, 200), (500, 40))
    ]
    assert seen == [True, True, True, False, True, True, False, False, True]


def test_a_real_mask_beats_a_body_shape_and_keypoints_give_head_and_hands(using):
    shot = first_shot(using(conventions.matte, conventions.yolo_pose, scene_name="hands"))
    person = cv2.resize(shot.masks["person"].confidence, FRAME.size) > 0.5
    assert (person == (PICTURE == PERSON).all(axis=2)).mean() > 0.995
    for anchor, keypoint in {"head": 0, "left_hand": 9, "right_hand": 10}.items():
        pixel = space.project(shot.anchors[anchor].camera_from_anchor[None, :3, 3], LENS)[0]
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
        shot = pipeline.again()
    person = cv2.resize(shot.masks["person"].confidence, FRAME.size) > 0.5
    assert (person == (PICTURE == PERSON).all(axis=2)).mean() > 0.995
    assert len(shot.instances) == 2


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
            shot = pipeline.step(Frame(PICTURE.copy(), index), 0)[0]
    assert pipeline.results == 7
    assert shot.stale_masks["person"].confidence.shape == (256, 256)


def test_the_gpu_picks_classes_before_filtering(renderer):
    labels = np.uint16([[14, 16, 15, 300]])
    frame = Frame(np.zeros((4, 400, 3), np.uint8))
    mask = Mask(np.zeros((1, 1), np.float32), labels=labels, classes=(15, 300))
    found = renderer.confidence(Shot(frame, masks={"person": mask}), "person")[0]
    assert not found[:150].any()  # no 15 is invented between 14 and 16
    assert np.abs(found[150:250] - np.linspace(0, 255, 100)).max() < 4
    assert found[250:].min() == 255


def test_the_classes_view_gives_each_class_a_colour(using, renderer):
    shot = first_shot(using(conventions.deeplab, view_mode="classes"))
    grey = replace(shot, frame=Frame(np.full_like(PICTURE, 128)))
    assert len(np.unique(renderer.image(grey).reshape(-1, 3), axis=0)) == 3


@pytest.mark.parametrize("mirror", [False, True])
def test_the_overlay_draws_boxes_and_skeletons_where_they_are(using, renderer, mirror):
    shot = first_shot(
        using(conventions.yolo_pose, scene_name="empty", view_overlay=True, source_mirror=mirror)
    )
    drawn = (renderer.image(shot)[:, :: -1 if mirror else 1] != PICTURE).any(axis=2)
    x, y = conventions.skeleton(NEAR)[7].astype(int)
    assert drawn[y, x]
    assert drawn[200, 158:163].any()
    assert not drawn[300, 400:].any()
