"""The runtimes that can execute a model file. Each module has `load` and `version`."""

import importlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from app.errors import HinterError, blaming

# The runtimes report usage unless these are set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

Run = Callable[[np.ndarray], Sequence[np.ndarray]]

# The format that each reads. The first for a format is what "auto" picks.
FORMATS = {"onnxruntime": "ONNX", "litert": "TFLite", "opencv": "ONNX", "openvino": "ONNX"}


def runtime(name: str) -> ModuleType:
    if name not in FORMATS:
        raise HinterError(f"Unknown backend {name}: choose auto, {', '.join(FORMATS)}")
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ImportError as error:
        raise HinterError(
            f"The {name} backend is not installed ({error}): "
            f'run pip install ".[{name}]" in Hinter\'s folder'
        ) from error


def load(file: Path, backend: str = "auto") -> Run:
    """Loads a model to run on one thread, which leaves the other cores to the picture."""
    what = f"Cannot load the model {file}"
    with blaming(what), file.open("rb") as opened:
        start = opened.read(64)
    if not start:
        raise HinterError(f"{what}: the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise HinterError(f"{what}: it is a Git LFS pointer; fetch the real file with git lfs pull")
    found = "TFLite" if start[4:8] == b"TFL3" else "ONNX"
    if backend == "auto":
        backend = next(name for name, reads in FORMATS.items() if reads == found)
    module = runtime(backend)
    if FORMATS[backend] != found:
        raise HinterError(f"{what}: the {backend} backend reads only {FORMATS[backend]} files")
    # The runtimes share no exception class.
    with blaming(f"{what}: it is cut short, damaged, or not a model for {backend}", Exception):
        return module.load(file)
