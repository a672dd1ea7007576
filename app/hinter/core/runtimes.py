"""The runtimes that can execute a model file. Each has a module in `inference/backends`."""

from typing import TYPE_CHECKING, Literal, NamedTuple


class Runtime(NamedTuple):
    reads: Literal["ONNX", "TFLite"]
    package: str  # on PyPI


# In the order in which "auto" tries them. The setting, the option and `doctor` follow this table.
RUNTIMES = {
    "onnxruntime": Runtime("ONNX", "onnxruntime"),
    "litert": Runtime("TFLite", "ai-edge-litert"),
    "openvino": Runtime("ONNX", "openvino"),
    "opencv": Runtime("ONNX", "opencv-python-headless"),
}

if TYPE_CHECKING:
    BackendName = str
else:
    BackendName = Literal[("auto", *RUNTIMES)]
