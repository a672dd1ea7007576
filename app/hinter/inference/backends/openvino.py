"""OpenVINO on the CPU."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import openvino

from hinter.inference.backends import onnxruntime
from hinter.inference.backends.network import Feeds, Network, Step

OPTIONS = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}


def version() -> str:
    return openvino.__version__


def load(file: Path, device: str) -> Network:
    # OpenVINO drops the file's metadata, by which models are recognised.
    described = onnxruntime.load(file, "cpu", optimised=False)
    request = _request(file, OPTIONS)
    used = {name for port in request.model_inputs for name in port.get_names()}
    return replace(
        described,
        inputs=[port for port in described.inputs if port.name in used],
        run=lambda feeds: request.infer(dict(feeds)).to_tuple(),
    )


def profile(file: Path, device: str, feeds: Feeds, runs: int) -> list[Step]:
    request = _request(file, OPTIONS | {"PERF_COUNT": True})
    times_s: dict[tuple[str, str], list[float]] = defaultdict(list)
    for _ in range(runs):
        request.infer(dict(feeds))
        for node in request.profiling_info:
            if node.status == node.Status.EXECUTED:
                times_s[node.node_name, node.node_type].append(node.real_time.total_seconds())
    return [Step(*step, 1000 * median(times)) for step, times in times_s.items()]


def _request(file: Path, options: dict[str, Any]) -> Any:
    return openvino.Core().compile_model(file, "CPU", options).create_infer_request()
