"""Any class of a model can be a layer, and an unknown model is set up by a click or refused."""

import cv2
import numpy as np
import pytest

from hinter import Engine, Frame, HinterError, MaskTracker
from hinter.inference import backends, classes
from hinter.inference.pointing import USUAL, Answers, model_for, pointed_at
from hinter.inference.sketch import sketch_of
from hinter.sources.demo import Demo
from tests import conventions
from tests.conventions import PICTURE
from tests.networks import PERSON, write_graph, write_model

IS_RED = (PICTURE == PERSON).all(axis=2)
START = Answers("sky", 0, USUAL["imagenet"])


def test_each_data_set_has_its_number_of_classes():
    sets = (classes.CITYSCAPES, classes.PASCAL_VOC, classes.COCO, classes.ADE20K)
    assert [len(set(names.split(","))) for names in sets] == [19, 21, 80, 150]


def test_a_class_is_a_layer_by_its_usual_name(tmp_path):
    red_cars = conventions.ddrnet(tmp_path / "street.onnx", person=13)
    with MaskTracker(red_cars, ["car"], threaded=False) as tracker:
        assert ((tracker.step(PICTURE).mask("car") > 0.5) == IS_RED).mean() > 0.99
    with pytest.raises(HinterError, match=r"no cars layer.*classes include: car"):
        MaskTracker(red_cars, ["cars"])


def test_classes_are_named_by_the_manifest_or_else_numbered(tmp_path):
    path = write_model(tmp_path / "own.onnx", layers={"sky": ("sigmoid", 0)})
    assert Engine(path, threaded=False).classes == ("class-1",)
    manifest = tmp_path / "own.toml"
    text = manifest.read_text().replace("format = 1", 'format = 2\nclasses = ["Air", "Brick"]')
    manifest.write_text(text)
    assert Engine(path, threaded=False).classes == ("brick",)


def test_a_detectors_other_class_is_its_box_and_is_not_taken_for_a_person(tmp_path):
    path = conventions.yolox(tmp_path / "boxes.onnx")
    people = Engine(path, threaded=False)
    people.submit(Frame(PICTURE))
    boxes = [one.box for one in people.get_result().instances]
    text = 'format = 2\nname = "a"\nfile = "boxes.onnx"\n[input]\nfit = "corner"\norder = "bgr"\n'
    path.with_suffix(".toml").write_text(f'{text}[layers.crate]\ndecoder = "yolox"\n')
    crates = Engine(path, threaded=False)
    crates.submit(Frame(PICTURE))
    result = crates.get_result()
    area = sum((right - left) * (bottom - top) for left, top, right, bottom in boxes)
    assert result.layers["crate"].confidence.mean() == pytest.approx(area, rel=0.05)
    assert (result.instances, crates.finds_instances) == ((), False)


def sketched(path):
    return sketch_of(path, backends.load(path, "onnxruntime"))


def two_classes(path, weights, bias):
    constants = {
        "weights": np.float32([[0, 0, 0], weights])[..., None, None],
        "bias": np.float32([0, bias]),
    }
    nodes = [("Conv", "image weights bias", "out", {"kernel_shape": [1, 1]})]
    ports = {"image": ("f4", [1, 3, 72, 128])}, {"out": ("f4", [1, 2, 72, 128])}
    return sketched(write_graph(path, nodes, *ports, constants))


def test_a_click_finds_that_a_model_takes_bgr(tmp_path):
    bluer_than_red = two_classes(tmp_path / "bgr.onnx", [1, 0, -1], -20)
    verdict = pointed_at(bluer_than_red, [Frame(Demo().image(0))], (0.5, 0.05), START)
    assert (verdict.fits, verdict.answers.label, verdict.answers.order) == (True, 1, "bgr")


def test_a_model_that_finds_only_background_does_not_fit(tmp_path):
    blind = two_classes(tmp_path / "blind.onnx", [0, 0, 0], -5)
    assert not pointed_at(blind, [Frame(Demo().image(0))], (0.5, 0.05), START).fits


def test_a_click_on_a_face_sets_sinet_up(shared):
    clip = cv2.VideoCapture(str(shared / "data/clips/person_seated_outdoors.mp4"))
    frame = Frame(cv2.cvtColor(clip.read()[1], cv2.COLOR_BGR2RGB))
    sketch = sketched(shared / "peers/SINet_Softmax_simple.onnx")
    verdict = pointed_at(sketch, [frame], (0.5, 0.4), START)
    assert (verdict.fits, verdict.answers.layer, verdict.answers.label) == (True, "person", 1)
    person = model_for(sketch, verdict.answers)(frame).layers["person"].confidence
    assert 0.1 < person.mean() < 0.5
