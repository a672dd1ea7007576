import threading
from pathlib import Path

import numpy as np
import pytest

from hinter import Engine, Frame, HinterError
from hinter.core.images import resized, size_of
from hinter.inference.loading import load_model
from hinter.sources.demo import Demo
from tests.networks import write_model


def flat(colour, size=(64, 36), **more):
    return Frame(np.full((*size[::-1], 3), colour, np.uint8), **more)


@pytest.mark.parametrize("threaded", [False, True])
def test_keep_all_gives_every_frame_its_own_result_in_order(key_model, threaded):
    frames = [flat((0, 0, 255 * (i % 2)), index=i) for i in range(20)]
    with Engine(key_model, threaded=threaded, keep_all=True) as engine:
        for frame in frames:
            engine.submit(frame)
        results = list(iter(lambda: engine.get_result(None), None))
    assert [result.frame for result in results] == frames
    assert [round(float(r.layers["sky"].confidence.mean())) for r in results] == [0, 1] * 10


def test_a_busy_engine_takes_the_newest_frame_next(key_model):
    done, go_on = threading.Event(), threading.Event()
    with Engine(key_model, on_result=lambda: (done.set(), go_on.wait())) as engine:
        engine.submit(flat(0, index=0))
        done.wait()
        for index in range(1, 10):
            engine.submit(flat(0, index=index))
        go_on.set()
        assert [r.frame.index for r in iter(lambda: engine.get_result(None), None)] == [0, 9]


def test_a_result_of_an_old_epoch_is_dropped(key_model):
    with Engine(key_model) as engine:
        engine.slow_s = 60
        engine.submit(flat(0, (640, 480), epoch=1))
        engine.submit(flat(0, (1280, 720), epoch=2))
        engine.slow_s = 0
        assert [r.frame.epoch for r in iter(lambda: engine.get_result(None), None)] == [2]


@pytest.mark.parametrize(("order", "red_channel"), [("rgb", 0), ("bgr", 2)])
def test_channel_order_and_scale_are_the_manifests(tmp_path, order, red_channel):
    layers = {"sky": ("probability", red_channel), "person": ("probability", 2 - red_channel)}
    feed = f'order = "{order}"\nmean = [5, 5, 5]\nstd = [500, 500, 500]'
    echo = write_model(tmp_path / "echo.onnx", np.eye(3), [0, 0, 0], feed, layers)
    found = load_model(echo)(flat((255, 0, 0))).layers
    assert np.allclose(found["sky"].confidence, 0.5)
    assert np.allclose(found["person"].confidence, 0)


def test_a_letterboxed_mask_lines_up_with_the_frame(tmp_path):
    model = write_model(tmp_path / "box.onnx", feed='size = [64, 64]\nfit = "letterbox"')
    image = np.zeros((100, 200, 3), np.uint8)
    image[:25] = (0, 0, 255)
    sky = load_model(model)(Frame(image)).layers["sky"].over_frame() > 0.5
    assert sky.shape == (32, 64)
    assert sky[:8].all()
    assert not sky[8:].any()


@pytest.mark.parametrize("backend", ["onnxruntime", "opencv", "openvino"])
def test_the_bundled_network_finds_the_demos_sky(backend):
    demo = Demo()
    found = load_model("fast", backend)(next(demo.frames())).layers
    truth = resized(demo.true_sky(0), size_of(found["sky"].confidence)) > 127
    assert ((found["sky"].confidence > 0.5) == truth).mean() > 0.96
    assert (found["person"].confidence > 0.5).mean() < 0.002


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda whole: b"", "empty"),
        (lambda whole: whole[: len(whole) // 2], "cut short"),
        (lambda whole: b"just some words", "not a model"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_a_broken_model_is_named_with_its_cause(odd_folder, key_model, content, cause):
    path = odd_folder / "broken.onnx"
    path.write_bytes(content(Path(key_model).read_bytes()))
    with pytest.raises(HinterError, match=f"broken.onnx.*{cause}"):
        Engine(path)


def test_a_model_that_gives_nan_or_too_few_channels_is_refused(tmp_path):
    with pytest.raises(HinterError, match="NaN"):
        Engine(write_model(tmp_path / "nan.onnx", bias=[np.nan, 0]))
    with pytest.raises(HinterError, match="channel 7"):
        Engine(write_model(tmp_path / "few.onnx", layers={"sky": ("sigmoid", 7)}))
