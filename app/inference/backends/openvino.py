"""OpenVINO on the CPU."""

from pathlib import Path

import openvino

from app.inference.backends import Run


def version() -> str:
    return openvino.__version__


def load(file: Path) -> Run:
    options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    request = openvino.Core().compile_model(file, "CPU", options).create_infer_request()
    return lambda tensor: request.infer([tensor]).to_tuple()
