import json

import pytest


@pytest.mark.parametrize("backend", ["onnxruntime", "opencv", "openvino"])
def test_profile_times_layers_and_kinds_and_saves_a_trace(hinter, tmp_path, backend):
    run = hinter("profile", "fast", "--backend", backend, "--json", "--trace", tmp_path / "t.json")
    profile = json.loads(run.out)
    assert sum("Conv" in layer["kind"] for layer in profile["layers"]) >= 20
    assert sum(k["ms"] for k in profile["kinds"]) == pytest.approx(
        sum(s["ms"] for s in profile["layers"])
    )
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert sum(event["ph"] == "X" for event in events) == len(profile["layers"]) + 3


def test_profile_times_a_tflite_files_operators(hinter, shared):
    run = hinter("profile", shared / "peers/selfie_segmenter_landscape.tflite")
    assert "DEPTHWISE_CONV_2D" in run.out
