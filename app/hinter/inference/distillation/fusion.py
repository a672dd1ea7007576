"""The small network that makes one mask of a student's cues. It is the same for every class."""

import numpy as np

from hinter.core import resources
from hinter.inference import backends
from hinter.inference.distillation.cues import FusionCues

FILE = resources.MODELS / "distillation" / "fusion.onnx"


class FusionNetwork:
    def __init__(self) -> None:
        self._network = backends.load(FILE, "onnxruntime")

    def __call__(self, cues: FusionCues) -> np.ndarray:
        """Gives the mask's logits, at stride 2."""
        feeds = {"fine": cues.fine[None], "coarse": cues.coarse[None]}
        return self._network.run(feeds)[0][0, 0]
