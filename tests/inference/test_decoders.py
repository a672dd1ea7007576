import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hinter import Engine, Frame, HinterError, Layer
from hinter.core.instance import WHOLE
from hinter.inference.continuity import Continuity
from hinter.inference.decoders import DECODERS
from hinter.inference.decoders.raw import Raw
from hinter.inference.loading import load_model
from hinter.inference.manifest import Output
from hinter.sources.video import VideoFile
from tests import conventions
from tests.conventions import BUILDERS, FAR, NEAR, PICTURE
from tests.networks import PERSON, SKY, write_model

FRAMES = [Frame(np.roll(PICTURE, 16 * i, axis=1), i) for i in range(3)]
TOLERANCE = 0.002


def built(folder, convention):
    if convention == "sigmoid":
        return write_model(folder / "a.onnx")
    return BUILDERS[convention](folder / "a.onnx")


def at_frame_size(layer):
    return cv2.resize(layer.over_frame(), (640, 360))


def numbers(result):
    parts = [a for layer in result.layers.values() for a in (layer.confidence, layer.distance_m)]
    parts += [a for one in result.instances for a in (one.id, one.box, one.score, one.keypoints)]
    return np.concatenate([np.ravel(part) for part in parts if part is not None])


def results(path, backend, threaded):
    with Engine(path, backend=backend, threaded=threaded, keep_all=True) as engine:
        for frame in FRAMES:
            engine.submit(frame)
        found = list(iter(lambda: engine.get_result(None), None))
    assert [result.frame for result in found] == FRAMES
    return np.concatenate([numbers(result) for result in found])


def test_the_matrix_has_every_decoder():
    assert {*BUILDERS, "sigmoid"} - {"recurrent"} == set(DECODERS)


@pytest.mark.parametrize("backend", ["onnxruntime", "opencv", "openvino", "litert"])
@pytest.mark.parametrize("convention", [*BUILDERS, "sigmoid"])
def test_every_decoder_backend_and_mode_agree_or_are_refused_by_name(tmp_path, convention, backend):
    path = built(tmp_path, convention)
    if backend == "litert":
        with pytest.raises(HinterError, match=f"a.onnx.* {backend}"):
            results(path, backend, False)
        return
    in_sync = results(path, backend, False)
    assert np.array_equal(in_sync, results(path, backend, True))
    assert np.allclose(in_sync, results(path, "onnxruntime", False), TOLERANCE, TOLERANCE)


def test_every_real_file_runs_alone_and_alike_in_both_modes(shared):
    with VideoFile(shared / "data/clips/webcam_sign_learn.mkv") as video:
        frame = next(video.frames())
    for path in (path for path in (shared / "peers").iterdir() if path.suffix != ".md"):
        found = []
        for threaded in (False, True):
            with Engine(path, threaded=threaded) as engine:
                engine.submit(frame)
                found.append(engine.get_result(None))
        assert np.array_equal(*map(numbers, found)), path
        if "depth" not in found[0].layers:
            person = cv2.resize(found[0].layers["person"].over_frame(), (64, 48))
            assert person[2, 60] < 0.1, path
            assert (person[22:30, 28:36].mean() > 0.3) != ("pose_int8" in path.name), path


@pytest.mark.parametrize("convention", ["softmax", "labels", "probability"])
def test_masks_are_found_with_no_manifest(tmp_path, convention):
    layers = load_model(built(tmp_path, convention))(FRAMES[0]).layers
    assert set(layers) == ({"sky", "person"} if convention == "softmax" else {"person"})
    for name, layer in layers.items():
        truth = ({"sky": SKY, "person": PERSON}[name] == PICTURE).all(axis=2)
        assert ((at_frame_size(layer) > 0.5) == truth).mean() > 0.99


@given(
    arrays("f4", (1, 5, 3, 4), elements=st.floats(-50, 50, width=32)),
    st.sets(st.integers(0, 4), min_size=1),
)
def test_softmax_is_the_share_of_any_set_of_classes(logits, classes):
    wanted = Output(decoder="softmax", channels=tuple(classes))
    layer = DECODERS["softmax"](Raw([logits], ["a"], (4, 3), WHOLE, FRAMES[0]), wanted).layer
    weights = np.exp(logits[0].astype(float))
    assert np.allclose(layer.confidence, weights[list(classes)].sum(0) / weights.sum(0), atol=1e-4)
    assert np.array_equal(layer.labels, logits[0].argmax(axis=0))


@pytest.mark.parametrize("convention", ["yolo-boxes", "yolo-masks", "yolo-pose", "yolox"])
def test_detectors_suppress_doubles_and_give_each_person_an_id_and_a_distance(tmp_path, convention):
    model = load_model(built(tmp_path, convention))
    model(FRAMES[0])
    result = model(FRAMES[1])
    near, far = result.instances
    assert np.allclose(np.multiply([near.box, far.box], (640, 360) * 2), [NEAR, FAR], atol=1)
    assert (near.id, far.id, near.score) == (1, 2, pytest.approx(0.9))
    assert far.distance_m > 2 * near.distance_m
    assert at_frame_size(result.layers["person"])[
        [200, 190, 200], [240, 460, 600]
    ].round().tolist() == [1, 1, 0]


@pytest.mark.parametrize("convention", ["yolo-pose", "movenet"])
def test_keypoints_land_on_the_frame(tmp_path, convention):
    one = load_model(built(tmp_path, convention))(FRAMES[0]).instances[0]
    assert np.allclose(one.keypoints[:, :2] * (640, 360), conventions.skeleton(NEAR), atol=0.5)


def test_finding_nobody_is_ordinary(tmp_path):
    result = load_model(conventions.yolo_pose(tmp_path / "a.onnx", found=False))(FRAMES[0])
    assert result.instances == ()
    assert not result.layers["person"].confidence.any()


@pytest.mark.parametrize("kind", ["f4", "f2"])
def test_state_is_fed_back_and_starts_afresh_on_a_new_epoch_or_size(tmp_path, kind):
    model = load_model(conventions.rvm(tmp_path / "a.onnx", kind))  # its scalar is always fp32
    frames = (
        [Frame(PICTURE)] * 3 + [Frame(PICTURE, epoch=1)] * 2 + [Frame(PICTURE[::2, ::2], epoch=1)]
    )
    alphas = [model(frame).layers["person"].confidence.max() for frame in frames]
    assert alphas == pytest.approx([0.5, 0.75, 0.875, 0.5, 0.75, 0.5], abs=0.01)


def test_the_room_keeps_its_distance_when_someone_walks_up(tmp_path):
    model, filled = load_model(built(tmp_path, "depth")), PICTURE.copy()
    filled[90:, 60:480] = PERSON
    before, after = (model(Frame(image)).layers["depth"].distance_m for image in (PICTURE, filled))
    assert before[-5, -5] == pytest.approx(2.5, rel=0.02)
    assert before[-5, len(before[0]) * 3 // 8] == pytest.approx(2.5 / 3, rel=0.03)
    assert after[-5, -5] == pytest.approx(2.5, rel=0.02)


@given(st.floats(0.2, 5))
def test_a_jump_in_a_depth_models_scale_is_undone(scale):
    continuity, room = Continuity(), np.float32(np.random.default_rng(0).uniform(1, 5, (24, 32)))
    continuity.steady_depth(Layer(room, distance_m=room))
    assert np.allclose(
        continuity.steady_depth(Layer(room, distance_m=room * scale)).distance_m, room, rtol=0.01
    )


def end_to_end_rows(extra):
    """The near person, a car, the far person, and empty rows."""
    rows = np.zeros((1, 300, 6 + extra))
    for row, (box, score, kind) in enumerate(
        [(NEAR, 0.9, 0), ((560, 0, 640, 360), 0.8, 2), (FAR, 0.7, 0)]
    ):
        rows[0, row, :6] = *conventions.in_input(box, 320).ravel(), score, kind
    return rows


def anchored_rows():
    rows = np.zeros((1, 6300, 85))
    rows[0, :2100, [0, 1, 2, 3, 5]], rows[..., 4] = conventions.yolo_head(320, 5)[0], 1
    return rows


def decoded_yolox_rows():
    rows = anchored_rows()[:, :2100]
    rows[0, 4:, :2], rows[0, :4, 1] = 160, rows[0, :4, 1] - 70  # it is padded only below
    return rows


def in_fractions():
    return (
        conventions.yolo_head(320, 116) / np.where(np.arange(116) < 4, 320, 1)[:, None]
        + np.where(np.arange(116) == 115, 1, 0)[:, None]
    )


LAYOUTS = {
    "end to end": lambda: [end_to_end_rows(0)],
    "end to end with masks": lambda: [
        end_to_end_rows(32) + np.eye(38)[-1],
        np.full((1, 32, 80, 80), 9),
    ],
    "three anchors": lambda: [anchored_rows()],
    "decoded yolox": lambda: [decoded_yolox_rows()],
    "tflite": lambda: [in_fractions(), np.full((1, 80, 80, 32), 9)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_row_layout_gives_the_people_and_nothing_else(tmp_path, layout):
    arrays = {f"output{index}": array for index, array in enumerate(LAYOUTS[layout]())}
    result = load_model(conventions.fixed(tmp_path / "a.onnx", [1, 3, 320, 320], arrays))(FRAMES[0])
    boxes = np.multiply([one.box for one in result.instances], (640, 360) * 2)
    assert np.allclose(boxes, [NEAR, FAR], atol=1)
    mask = at_frame_size(result.layers["person"])
    assert mask[[200, 190, 200], [240, 460, 600]].round().tolist() == [1, 1, 0]


def test_a_detector_is_read_by_the_classes_that_it_names(tmp_path):
    def named(names):
        head = {"output0": conventions.yolo_head(320, 6)}
        return conventions.fixed(tmp_path / "a.onnx", [1, 3, 320, 320], head, {"names": names})

    found = load_model(named('{"0": "car", "1": "Pedestrian"}'))
    assert found.manifest.layers["person"].channels == (1,)
    assert load_model(named("{0: 'fire', 1: 'smoke'}")).layers == ("fire", "smoke")


def test_opencv_reads_weights_that_lie_beside_the_graph(tmp_path):
    path = conventions.ddrnet(tmp_path / "a.onnx")
    whole = results(path, "opencv", False)
    onnx.save(
        onnx.load(path), path, save_as_external_data=True, location="a.data", size_threshold=0
    )
    assert np.array_equal(results(path, "opencv", False), whole)
