"""onnxruntime on the CPU."""

from pathlib import Path

import onnxruntime

from app.inference.backends import Run


def version() -> str:
    return onnxruntime.__version__


def load(file: Path) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # failures arrive as exceptions
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    return lambda tensor: session.run(None, {name: tensor})
