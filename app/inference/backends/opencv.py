"""OpenCV's DNN module. ONNX only: its TFLite reader refuses most files and crashes on some."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from app.inference.backends import Run


def version() -> str:
    return cv2.__version__


def load(file: Path) -> Run:
    network = cv2.dnn.readNetFromONNX(np.fromfile(file, np.uint8))
    exits = network.getUnconnectedOutLayersNames()

    def run(tensor: np.ndarray) -> Sequence[np.ndarray]:
        network.setInput(tensor)
        return network.forward(exits)

    return run
