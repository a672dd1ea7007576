import hashlib
import http.server
import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from hinter import Engine, Frame, HinterError
from hinter.core import process, resources
from hinter.inference import backends, catalogue, trial
from hinter.inference.backends import onnxruntime
from hinter.inference.loading import load_model
from tests import conventions
from tests.conventions import PICTURE
from tests.networks import write_model

SIGNAL_11 = "status 11" if sys.platform == "win32" else "Segmentation fault"


@pytest.fixture
def untried(tmp_path, monkeypatch):
    """A model that no trial has passed."""
    monkeypatch.setattr(resources, "passed_trials", lambda: tmp_path / "trials")
    return write_model(tmp_path / "new.onnx")


def child_that(monkeypatch, code, on):
    script = f"import os, sys, time\nif {on!r} in sys.argv: {code}"
    monkeypatch.setattr(
        process, "command", lambda _, *given: [sys.executable, "-c", script, *given]
    )


@pytest.mark.parametrize(
    ("code", "limit", "cause"),
    [
        ("os.kill(os.getpid(), 11)", {}, f"crashed .{SIGNAL_11}"),
        ("os._exit(3)", {}, "crashed .status 3"),  # as an abort does on Windows
        ("time.sleep(99)", {"TIME_LIMIT_S": 1}, "no result in 1 s"),
        ("x = b'x' * 300_000_000; time.sleep(99)", {"MEMORY_LIMIT_BYTES": 2e8}, "over 0.2 GB"),
    ],
)
def test_a_backend_that_dies_in_its_trial_is_refused(untried, monkeypatch, code, limit, cause):
    child_that(monkeypatch, code, "opencv")
    for name, value in limit.items():
        monkeypatch.setattr(trial, name, value)
    with pytest.raises(HinterError, match=f"new.onnx on opencv.*{cause}"):
        load_model(untried, "opencv")


def test_a_trial_behind_a_launcher_is_held_to_the_limit_and_ended(untried, monkeypatch, until):
    greedy = "import time; x = b'x' * 300_000_000; time.sleep(99)"
    launch = f"import subprocess; subprocess.run([sys.executable, '-c', {greedy!r}, {untried!r}])"
    child_that(monkeypatch, launch, "opencv")
    monkeypatch.setattr(trial, "MEMORY_LIMIT_BYTES", 2e8)
    with pytest.raises(HinterError, match=r"over 0\.2 GB"):
        load_model(untried, "opencv")
    until(
        lambda: all(
            untried not in (p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"])
        )
    )


def test_coreml_is_tried_only_when_it_is_named(key_model, monkeypatch):
    monkeypatch.setattr(onnxruntime, "gpus", lambda: ["coreml"])
    for device, first in (("auto", "cpu"), ("coreml", "coreml")):
        assert backends.candidates(Path(key_model), "auto", device)[0] == ("onnxruntime", first)


def test_doctor_names_builds_of_onnxruntime_that_clash(hinter, tmp_path, monkeypatch):
    assert "overwrite" not in hinter("doctor").out
    (about := tmp_path / "onnxruntime_gpu-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: onnxruntime-gpu\nVersion: 1.0")
    (about / "top_level.txt").write_text("onnxruntime")
    monkeypatch.syspath_prepend(tmp_path)
    assert "onnxruntime and onnxruntime-gpu overwrite each other" in hinter("doctor").out


def test_auto_goes_on_to_a_backend_that_works_and_says_why(untried, monkeypatch, caplog):
    child_that(monkeypatch, "os.abort()", "onnxruntime")
    assert load_model(untried).backend == "openvino"
    assert "onnxruntime: in a trial, it crashed" in caplog.text


def test_a_gpu_that_crashes_gives_way_to_the_cpu(untried, monkeypatch, caplog):
    monkeypatch.setattr(onnxruntime, "gpus", lambda: ["cuda"])
    child_that(monkeypatch, "os.abort()", "cuda")
    model = load_model(untried)
    assert (model.backend, model.device) == ("onnxruntime", "cpu")
    assert "with cuda: in a trial, it crashed" in caplog.text


def test_cuda_on_a_machine_without_it_runs_on_the_cpu_and_says_so(monkeypatch, caplog):
    monkeypatch.setattr(onnxruntime.onnxruntime, "get_available_providers", list)
    assert load_model("fast", device="cuda").device == "cpu"
    assert "cuda is not available" in caplog.text


def test_a_pass_is_remembered_until_the_file_changes(untried, monkeypatch):
    load_model(untried, "opencv")
    child_that(monkeypatch, "os.abort()", "opencv")
    load_model(untried, "opencv")
    write_model(Path(untried), bias=[1, 2])
    with pytest.raises(HinterError, match="crashed"):
        load_model(untried, "opencv")


def test_directml_calls_never_overlap(key_model, monkeypatch):
    monkeypatch.setitem(onnxruntime.PROVIDERS, "directml", "CPUExecutionProvider")
    first, second = (onnxruntime.load(Path(key_model), "directml") for _ in range(2))
    together, met = threading.Barrier(2, timeout=0.3), []

    def run(*_):
        try:
            met.append(together.wait())
        except threading.BrokenBarrierError:
            met.append("alone")

    monkeypatch.setattr(onnxruntime.onnxruntime.InferenceSession, "run", run)
    (other := threading.Thread(target=first.run, args=({},))).start()
    second.run({})
    other.join()
    assert met == ["alone", "alone"]


def test_a_backend_that_cannot_run_async_runs_sync(key_model, monkeypatch):
    load, threads = backends.load, []
    monkeypatch.setattr(backends, "load", lambda *given: replace(load(*given), can_async=False))
    with Engine(key_model, on_result=lambda: threads.append(threading.current_thread())) as engine:
        engine.submit(Frame(PICTURE))
        assert engine.get_result()
    assert threads == [threading.current_thread()]


def test_a_missing_extra_is_named(key_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino", None)
    monkeypatch.delitem(sys.modules, "hinter.inference.backends.openvino", raising=False)
    with pytest.raises(HinterError, match="openvino backend is not installed") as refusal:
        load_model(key_model, "openvino")
    # The advice needs no checkout, and names the very Python that Hinter runs on.
    advice = str(refusal.value).split(": run ")[1]
    assert sys.executable in advice
    assert advice.endswith(" openvino")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[input]", "[input]\nsize = [64, 64]", "input.size"),
        ("[input]", '[input]\nlayout = "nhwc"', "input.layout"),
        ("[input]", '[input]\ntype = "uint8"', "input.type"),
        ("[input]", "constants.gain = 1\n[input]", "named gain"),
        ('"softmax"', '"softmax"\noutput = "mask"', "no output mask"),
        ('"softmax"', '"labels"', "one map of labels"),
        ('"softmax"', '"yolox"', "YOLOX"),
        ('"softmax"', '"yolo-masks"', "YOLO head"),
        ('"softmax"', '"movenet"', "17 keypoints"),
        ('"softmax"', '"depth"', "go together"),
    ],
)
def test_a_manifest_that_disagrees_with_its_model_is_refused(tmp_path, old, new, cause):
    conventions.ddrnet(tmp_path / "a.onnx")
    text = 'format = 1\nname = "a"\nfile = "a.onnx"\n[input]\n[layers.sky]\ndecoder = "softmax"'
    (tmp_path / "a.toml").write_text(text.replace(old, new))
    with pytest.raises(HinterError, match=f"a.onnx.*{cause}"):
        load_model(tmp_path / "a.toml")


def test_a_files_name_decides_nothing(tmp_path):
    assert (
        load_model(conventions.yolox(tmp_path / "selfie_segmentation.tflite"))
        .manifest.layers["person"]
        .decoder
        == "yolox"
    )


def test_what_cannot_be_inferred_is_asked_for_once_and_then_found_by_name_and_hash(
    hinter, odd_folder
):
    path = conventions.ddrnet(odd_folder / "mine.onnx", count=4, sky=3, person=1, scaling="-1..1")
    refusal = hinter("mask", "demo", "--layer", "sky", "-o", odd_folder / "out", "--model", path)
    assert refusal.status == 1
    assert all(key in refusal.err for key in ("layers.NAME.channels", "input.std", "models add"))
    assert "--class" in hinter("models", "add", path, "--layer", "sky", "--scaling", "-1..1").err
    assert (
        "channel 9"
        in hinter("models", "add", path, "--layer", "sky", "--class", 9, "--scaling", "-1..1").err
    )
    assert (
        hinter("models", "add", path, "--layer", "sky", "--class", 3, "--scaling", "-1..1").status
        == 0
    )
    assert {"name": "mine", "layers": ["sky"], "state": "added", "licence": ""} in json.loads(
        hinter("models", "list", "--json").out
    )
    (odd_folder / "renamed.bin").write_bytes(path.read_bytes())
    for name in ("mine", odd_folder / "renamed.bin"):
        sky = load_model(name)(Frame(PICTURE)).layers["sky"].confidence
        assert sky[[20, -20], 20].round().tolist() == [1, 0]


def test_adding_never_takes_another_models_name(hinter, tmp_path):
    first, second = conventions.yolox(tmp_path / "a.onnx"), conventions.matte(tmp_path / "b.onnx")
    assert hinter("models", "add", first, "--name", "mine").status == 0
    for name, cause in (("mine", "another file"), ("fast", "bundled"), ("../up", "a name has")):
        assert cause in hinter("models", "add", second, "--name", name).err
    assert catalogue.locate("mine").file == first


@pytest.mark.parametrize(
    ("served", "outcome"), [("right", "selfie.onnx"), ("other", "SHA-256"), (None, "404")]
)
def test_get_shows_the_licence_downloads_and_checks_the_hash(tmp_path, served, outcome):
    right = conventions.matte(tmp_path / "a.onnx").read_bytes()
    body, asked = {"right": right, "other": b"something else", None: b""}[served], []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(200 if served else 404)
            headers = {"Content-Length": len(body), "ETag": '"e"', "X-Repo-Commit": "a" * 40}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    listing = {"sha256": hashlib.sha256(right).hexdigest()}
    script = (
        "from hinter.inference.catalogue import listed; from hinter.cli.main import main;"
        f"listed()['selfie'] = listed()['selfie'].model_copy(update={listing});"
        "main(['models', 'get', 'selfie'])"
    )
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        run = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | hub,
            input="",  # on Windows, the null device counts as a terminal
            capture_output=True,
            text=True,
        )
        server.shutdown()
    assert "licence: Apache-2.0" in run.stderr
    assert any("mediapipe_selfie_segmentation/resolve/be49485" in path for path in asked)
    assert outcome in run.stdout + run.stderr
    assert (run.returncode == 0) == ("selfie" in catalogue.named()) == (served == "right")
    if served == "right":
        assert load_model("selfie")(Frame(PICTURE)).layers["person"].confidence.max() > 0.99
    else:
        assert not list((tmp_path / "config").rglob("*.onnx"))
