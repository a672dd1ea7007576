"""Runs the bundled matting network, which takes a picture and a coarse mask of anything."""

from collections.abc import Callable

import numpy as np

from hinter.core import resources
from hinter.inference import backends

FILE = resources.MODELS / "matting.onnx"


def load_matting() -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Gives a function from RGB bytes and a confidence to alpha. Sides are multiples of 16."""
    network = backends.load(FILE, "onnxruntime")

    def alpha_of(rgb: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1)[None], np.float32) / 255
        coarse = np.ascontiguousarray(confidence[None, None], np.float32)
        return network.run({"rgb": planes, "coarse": coarse})[0][0, 0]

    return alpha_of
