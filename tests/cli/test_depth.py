import json

import numpy as np
import pytest
from PIL import Image

from tests import conventions
from tests.conventions import PICTURE
from tests.footage import write_video

PERSON, LAND, SKY = (200, 240), (200, 500), (40, 500)  # row and column


@pytest.fixture
def photo(odd_folder):
    Image.fromarray(PICTURE).save(odd_folder / "view.png")
    return odd_folder / "view.png"


@pytest.fixture
def depth_model(tmp_path):
    return conventions.depth(tmp_path / "depth.onnx")


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def along_ray(axial_m, pixel):
    """At a field of view of 90°."""
    return axial_m * np.linalg.norm([1, *(np.subtract(pixel, (179.5, 319.5)) / 320)])


@pytest.fixture
def written(hinter, photo, tmp_path):
    def run(*options):
        done = hinter("depth", photo, "-o", tmp_path / "out", "--fov", 90, *options)
        assert (done.status, done.out) == (0, "")
        return pixels(tmp_path / "out" / "view.tif")

    return run


def test_depth_is_metres_along_the_ray_and_the_sky_is_infinite(written, depth_model, key_model):
    found_m = written("--model", key_model, "--model", depth_model)
    assert (found_m.dtype, found_m.shape) == (np.float32, PICTURE.shape[:2])
    assert found_m[LAND] == pytest.approx(along_ray(2.5, LAND), rel=0.03)
    assert np.ptp(found_m[95:, 165:315]) == 0
    assert found_m[PERSON] == pytest.approx(along_ray(2.5 / 3, PERSON), rel=0.05)
    assert np.isinf(found_m[:115, 325:]).all()


def test_raw_depth_is_the_networks_alone(written, depth_model, key_model):
    found_m = written("--model", key_model, "--model", depth_model, "--raw")
    assert np.isfinite(found_m).all()
    assert found_m[350, 165] == pytest.approx(along_ray(2.5 / 3, (350, 165)), rel=0.03)


def test_one_setting_corrects_the_scale(written, depth_model):
    plain_m = written("--model", depth_model)
    scaled_m = written("--model", depth_model, "--set", "occlusion.depth_scale=3")
    assert np.allclose(scaled_m, 3 * plain_m)


def test_a_model_without_depth_is_refused(hinter, photo, key_model, tmp_path):
    run = hinter("depth", photo, "-o", tmp_path / "out", "--model", key_model)
    assert run.status != 0
    assert "gives no depth layer" in run.err
    assert not (tmp_path / "out").exists()


def test_the_depth_view_is_brighter_where_nearer(hinter, photo, depth_model, key_model):
    out = photo.with_name("out.png")
    models = ("--model", key_model, "--model", depth_model)
    hinter("render", photo, "-o", out, "--scene", "empty", "--view", "depth", *models)
    brightness = pixels(out)[..., :3].sum(axis=2, dtype=int)
    assert brightness[PERSON] > brightness[LAND] + 50
    assert brightness[LAND] > 200
    assert brightness[SKY] == 0


@pytest.mark.parametrize(("person_m", "wrong"), [(1, 0), (9, 100)])
def test_evaluate_gives_the_share_of_pairs_in_the_wrong_order(
    hinter, depth_model, tmp_path, person_m, wrong
):
    (tmp_path / "rooms").mkdir()
    Image.fromarray(PICTURE).save(tmp_path / "rooms/a.webp", lossless=True)
    steps = np.zeros(PICTURE.shape[:2], np.uint16)
    for columns, true_m in ((slice(220, 260), person_m), (slice(380, 420), 3)):
        steps[160:200, columns] = 4096 * np.log2(true_m / 0.05)
    Image.fromarray(steps).save(tmp_path / "rooms/a.png")
    (tmp_path / "val.txt").write_text("rooms/a\n", "utf-8")
    run = hinter("evaluate", tmp_path / "val.txt", "--model", depth_model, "--json")
    scores = json.loads(run.out)[str(depth_model)]["depth"]["rooms"]
    assert scores == {"pictures": 1} | {kind: {"order_error": wrong} for kind in ("raw", "refined")}


def test_evaluate_scores_a_clips_measured_frames_and_names_a_bad_lens(
    hinter, depth_model, odd_folder
):
    (odd_folder / "depth").mkdir()
    write_video(odd_folder / "video.mp4", [PICTURE] * 3)
    true_mm = np.zeros(PICTURE.shape[:2], np.uint16)
    true_mm[160:200, 220:260], true_mm[160:200, 380:420] = 1000, 3000
    Image.fromarray(true_mm).save(odd_folder / "depth/0001.png")
    (odd_folder / "camera.json").write_text('{"width": "640", "fx": 500}', "utf-8-sig")
    command = ("evaluate", odd_folder, "--model", depth_model, "--json")
    scores = json.loads(hinter(*command).out)[str(depth_model)]["depth"][odd_folder.name]
    assert (scores["pictures"], scores["refined"]) == (1, {"order_error": 0})
    (odd_folder / "camera.json").write_text('{"width": 640, "fx": NaN}', "utf-8")
    run = hinter(*command)
    assert run.status != 0
    assert "camera.json" in run.err
    assert "fx" in run.err
