"""The runtimes that can execute a model file, one module each."""

import importlib
import importlib.util
import logging
import os
import sys
from pathlib import Path
from types import ModuleType

from hinter.core import inputs
from hinter.core.errors import HinterError, blaming
from hinter.core.runtimes import RUNTIMES
from hinter.inference.backends.network import Network

# The runtimes report usage unless these are set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

# A user has these by choice, whereas onnxruntime's standard build lists CoreML on every Mac.
AUTO_GPUS = ("cuda", "directml")
log = logging.getLogger(__name__)


class BackendError(HinterError):
    """This backend failed with this model. Another might not."""


def runtime(name: str) -> ModuleType:
    if name not in RUNTIMES:
        raise HinterError(f"Unknown backend {name}: choose auto, {', '.join(RUNTIMES)}")
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ImportError as error:
        raise BackendError(
            f"The {name} backend is not installed ({error}): "
            f"run {_install_command(RUNTIMES[name].package)}"
        ) from error


def candidates(file: Path, backend: str, device: str) -> list[tuple[str, str]]:
    """The backends and devices to try, in order."""
    found = _format_of(file)
    names = [name for name, one in RUNTIMES.items() if one.reads == found]
    if backend != "auto":
        runtime(backend)
        if backend not in names:
            raise HinterError(
                f"Cannot load the model {file}: the {backend} backend reads only "
                f"{RUNTIMES[backend].reads} files, so use {names[0]}"
            )
        names = [backend]
    gpus = runtime("onnxruntime").gpus() if "onnxruntime" in names and device != "cpu" else []
    if device not in ("auto", "cpu", *gpus):
        log.warning(
            "%s is not available for %s on %s, so it runs on the CPU", device, file.name, names[0]
        )
    wanted = AUTO_GPUS if device == "auto" else (device,)
    first = [("onnxruntime", gpu) for gpu in gpus if gpu in wanted]
    return first + [(name, "cpu") for name in names]


def load(file: Path, backend: str, device: str = "cpu") -> Network:
    """Loads a model to run on one thread, which leaves the other cores to the picture."""
    module = runtime(backend)
    what = f"Cannot load the model {file}: it is cut short, damaged, or not a model for {backend}"
    try:
        with blaming(what, Exception):  # the runtimes share no exception class
            return module.load(file, device)
    except HinterError as error:
        raise BackendError(str(error)) from error


def _install_command(package: str) -> str:
    """It names this very Python, which may be in an environment that the user never activates."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if importlib.util.find_spec("pip"):
        return f"{python} -m pip install {package}"
    return f"uv pip install --python {python} {package}"  # uv's environments have no pip


def _format_of(file: Path) -> str:
    what = f"Cannot load the model {file}"
    with blaming(what), file.open("rb") as opened:
        start = opened.read(64)
    inputs.note(file)
    if not start:
        raise HinterError(f"{what}: the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise HinterError(f"{what}: it is a Git LFS pointer; fetch the real file with git lfs pull")
    return "TFLite" if start[4:8] == b"TFL3" else "ONNX"
