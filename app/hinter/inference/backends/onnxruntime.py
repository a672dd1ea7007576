"""onnxruntime, on the CPU or on whichever GPU providers are installed."""

import json
import sys
import tempfile
import threading
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import onnxruntime

from hinter.inference.backends.network import Feeds, Network, Port, Step

PROVIDERS = {
    "cuda": "CUDAExecutionProvider",
    "directml": "DmlExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
    "cpu": "CPUExecutionProvider",
}
_directml = threading.Lock()  # its calls must never overlap, even those of two sessions

# Windows builds, such as DirectML's, report through the system and ignore ORT_DISABLE_TELEMETRY.
onnxruntime.disable_telemetry_events()


def version() -> str:
    return onnxruntime.__version__


def gpus() -> list[str]:
    installed = onnxruntime.get_available_providers()
    return [name for name, provider in PROVIDERS.items() if provider in installed and name != "cpu"]


def load(file: Path | bytes, device: str, optimised: bool = True) -> Network:
    options = _options(device)
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    turn: AbstractContextManager[Any] = _directml if device == "directml" else nullcontext()
    with turn:
        session = _session(file, options, device)

    running = onnxruntime.RunOptions()
    running.log_severity_level = 4

    def run(feeds: Feeds) -> list[np.ndarray]:
        with turn:
            return session.run(None, feeds, running)

    def stop() -> None:
        running.terminate = True

    outputs = [port.name for port in session.get_outputs()]
    metadata = session.get_modelmeta().custom_metadata_map
    return Network(
        [_port(port) for port in session.get_inputs()], outputs, run, metadata, stop=stop
    )


def profile(file: Path, device: str, feeds: Feeds, runs: int) -> list[Step]:
    times_us: dict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        options = _options(device)
        options.enable_profiling, options.profile_file_prefix = True, str(Path(folder, "run"))
        session = _session(file, options, device)
        for _ in range(runs):
            session.run(None, feeds)
        for event in json.loads(Path(session.end_profiling()).read_bytes()):
            if event["name"].endswith("_kernel_time"):
                name = event["name"].removesuffix("_kernel_time")
                times_us[name, event["args"]["op_name"]].append(event["dur"])
    return [Step(*step, median(times) / 1000) for step, times in times_us.items()]


def _options(device: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # so no thread pool spins
    options.log_severity_level = 4  # failures arrive as exceptions
    options.enable_mem_pattern = device != "directml"  # which does not support it
    return options


def _session(file: Path | bytes, options: Any, device: str) -> Any:
    if device == "cuda":  # pip puts NVIDIA's libraries where the system does not look
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
    providers = list(dict.fromkeys([PROVIDERS[device], PROVIDERS["cpu"]]))
    session = onnxruntime.InferenceSession(file, options, providers, enable_fallback=False)
    if PROVIDERS[device] not in session.get_providers():
        raise RuntimeError(f"{device} did not start: its driver or libraries may be missing")
    return session


def _port(port: Any) -> Port:
    kind = port.type.removeprefix("tensor(").removesuffix(")")
    shape = tuple(side if isinstance(side, int) and side > 0 else None for side in port.shape)
    return Port(port.name, shape, np.dtype("float32" if kind == "float" else kind))
