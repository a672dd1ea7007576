"""The inner features of `fast`, on which a student is fitted."""

from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.images import halved, resized, size_with_area
from hinter.inference import backends, catalogue
from hinter.inference.manifest import read_manifest

# By their names in the graph: the backbone's and the decoder's features at each stride.
TENSORS = (
    ("/body/backbone/blocks.1/blocks.1.1/Add", "/body/to_quarter/mix/mix.2/Relu"),
    ("/body/backbone/blocks.2/blocks.2.1/Add", "/body/to_eighth/mix/mix.2/Relu"),
    ("/body/backbone/blocks.4/blocks.4.2/Add", "/body/to_sixteenth/mix/mix.2/Relu"),
    ("/body/mix/mix.2/Relu",),
)
MIN_SIDE_PX, MAX_SIDE_PX = 64, 1024
MAX_LOGIT = 8.0
# The numbers of ModelProto.graph, GraphProto.output and ValueInfoProto.name in onnx.proto.
GRAPH_FIELD, OUTPUT_FIELD, NAME_FIELD = 7, 12, 1


@dataclass(frozen=True, eq=False)
class FeatureMaps:
    """One frame's. Every array is rows × columns × channels, and covers the whole frame."""

    rgb: np.ndarray  # at stride 2, which is the size of all the student's masks
    logits: np.ndarray  # of `fast`'s own layers, at stride 2
    pyramid: tuple[np.ndarray, ...]  # at strides 4, 8, 16 and 32, in the network's own bytes


class FeatureExtractor:
    def __init__(self) -> None:
        manifest = read_manifest(catalogue.named()[catalogue.DEFAULT_MODEL])
        self._input = wanted = manifest.input
        graph = _with_features_as_outputs(manifest.file.read_bytes())
        self._network = backends.runtime("onnxruntime").load(graph, "cpu")
        levels = (np.arange(256)[:, None] - wanted.mean) / wanted.std
        self._normalising = levels.astype(np.float32).reshape(256, 1, 3)

    def shrunk(self, image: np.ndarray) -> np.ndarray:
        """Gives the picture at the size that the network takes."""
        size = size_with_area(image.shape[1::-1], self._input.pixels, self._input.multiple)
        width, height = np.clip(size, MIN_SIDE_PX, MAX_SIDE_PX).tolist()
        return resized(image, (width, height))

    def __call__(self, shrunk: np.ndarray) -> FeatureMaps:
        planes = cv2.LUT(shrunk, self._normalising).transpose(2, 0, 1)
        feeds = {self._network.inputs[0].name: np.ascontiguousarray(planes[None])}
        outputs = (output[0].transpose(1, 2, 0) for output in self._network.run(feeds))
        logits = np.ascontiguousarray(next(outputs)).clip(-MAX_LOGIT, MAX_LOGIT)
        pyramid = tuple(
            np.ascontiguousarray(np.concatenate([next(outputs) for _ in names], axis=2))
            for names in TENSORS
        )
        return FeatureMaps(halved(shrunk), logits, pyramid)


def _with_features_as_outputs(model: bytes) -> bytes:
    """Takes each tensor after it is quantised, so that the runtime still works in integers.

    Protobuf merges messages that follow each other, so each output is only appended. Importing the
    onnx package for this would hold the interpreter's lock, and so the picture, for a second.
    """
    for names in TENSORS:
        for name in names:
            message = f"{name}_output_0_QuantizeLinear_Output".encode()
            for field in (NAME_FIELD, OUTPUT_FIELD, GRAPH_FIELD):
                assert len(message) < 128  # so that its length is one byte
                message = bytes([field << 3 | 2, len(message)]) + message
            model += message
    return model
