"""OpenCV's DNN module. ONNX only: its TFLite reader refuses most files and crashes on some."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnx

from hinter.inference.backends import onnxruntime
from hinter.inference.backends.network import Feeds, Network, Step

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # failures arrive as exceptions


def version() -> str:
    return cv2.__version__


def load(file: Path, device: str) -> Network:
    return _loaded(file)[0]


def profile(file: Path, device: str, feeds: Feeds, runs: int) -> list[Step]:
    network, net = _loaded(file)
    net.setProfilingMode(cv2.dnn.DNN_PROFILE_DETAILED)
    ticks = []
    for _ in range(runs):
        network.run(feeds)
        ticks.append(np.ravel(net.getPerfProfile()[1]))
    times_ms = np.median(ticks, axis=0) * 1000 / cv2.getTickFrequency()
    timed = zip(net.getLayerNames(), times_ms.tolist(), strict=True)
    return [Step(name, net.getLayer(name).type, ms) for name, ms in timed]


def _loaded(file: Path) -> tuple[Network, cv2.dnn.Net]:
    # OpenCV does not tell a network's inputs.
    described = onnxruntime.load(file, "cpu", optimised=False)
    whole = onnx.load(file, "protobuf").SerializeToString()  # with any weights that lie beside it
    net, outputs = cv2.dnn.readNetFromONNX(np.frombuffer(whole, np.uint8)), described.outputs

    def run(feeds: Feeds) -> list[np.ndarray]:
        for name, tensor in feeds.items():
            net.setInput(tensor, name)
        return [output.copy() for output in net.forward(outputs)]

    return replace(described, run=run), net
