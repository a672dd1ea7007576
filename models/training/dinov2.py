"""DINOv2-small as an ONNX graph that holds no weights: it points into the published file.

onnxruntime folds the steps that join, turn and quantise those weights when it loads the graph.
"""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper

from models.training import photos

REPO, FILE = "facebook/dinov2-small", "model.safetensors"
PATCH, WIDTH, HEADS, GRID = 14, 384, 6, 37
TAPS = (4, 8, 12)  # the blocks whose outputs are joined
FEATURES = WIDTH * len(TAPS)
OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]


class _Graph:
    def __init__(self, weights: Path) -> None:
        with weights.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            self._header, self._start = json.loads(file.read(length)), 8 + length
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}

    def published(self, name: str) -> str:
        first, end = self._header[name]["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT)
        tensor.dims.extend(self._header[name]["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": FILE, "offset": self._start + first, "length": end - first}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors[name] = tensor
        return name

    def __call__(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node. An input that is not a name becomes a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = np.asarray(value, np.float32 if isinstance(value, float) else np.int64)
                value = f"constant {value}"
                self.tensors[value] = numpy_helper.from_array(array, value)
            names.append(value)
        name = f"dinov2/{len(self.nodes)}/{kind}"
        self.nodes.append(helper.make_node(kind, names, [name], name, **attributes))
        return name

    def norm(self, x: str, name: str) -> str:
        gain, bias = (self.published(f"{name}.{part}") for part in ("weight", "bias"))
        return self("LayerNormalization", x, gain, bias, epsilon=1e-6)

    def linear(self, x: str, name: str, gain: str = "", exact: bool = False) -> str:
        weight = self("Transpose", self.published(f"{name}.weight"))
        bias = self.published(f"{name}.bias")
        if gain:
            weight, bias = (self("Mul", part, self.published(gain)) for part in (weight, bias))
        if exact:
            return self("Add", self("MatMul", x, weight), bias)
        # Seven bits: eight overflow the 16-bit sums of x86 processors without VNNI.
        step = self("Div", self("ReduceMax", self("Abs", weight), axes=[0], keepdims=0), 63.0)
        whole = self("Cast", self("Round", self("Div", weight, step)), to=TensorProto.INT8)
        return self("DynamicQuantizeMatMul", x, whole, step, "", bias, domain="com.microsoft")

    def block(self, x: str, name: str, exact: bool) -> str:
        normal = self.norm(x, f"{name}.norm1")
        asked = [
            self.linear(normal, f"{name}.attention.attention.{part}", exact=exact)
            for part in ("query", "key", "value")
        ]
        mixed = self("MultiHeadAttention", *asked, num_heads=HEADS, domain="com.microsoft")
        gain = f"{name}.layer_scale1.lambda1"
        x = self("Add", x, self.linear(mixed, f"{name}.attention.output.dense", gain, exact))
        wide = self.linear(self.norm(x, f"{name}.norm2"), f"{name}.mlp.fc1", exact=exact)
        wide = self("Gelu", wide, domain="com.microsoft")
        gain = f"{name}.layer_scale2.lambda1"
        return self("Add", x, self.linear(wide, f"{name}.mlp.fc2", gain, exact))

    def tokens(self, patches: str, shape: str) -> str:
        positions = self.published("embeddings.position_embeddings")
        grid = self("Slice", positions, [1], [1 + GRID**2], [1])
        grid = self("Reshape", self("Transpose", grid, perm=[0, 2, 1]), [1, WIDTH, GRID, GRID])
        # Scaling an identity gives each axis's weights, which is far quicker than scaling the grid.
        self.tensors["eye"] = numpy_helper.from_array(np.eye(GRID, dtype="f4")[None, None], "eye")
        rows, columns = (self("Slice", shape, [axis], [axis + 1]) for axis in (2, 3))
        down, across = (
            self("Resize", "eye", "", "", self("Concat", [1, 1], *size, axis=0), mode="cubic")
            for size in ((rows, [GRID]), ([GRID], columns))
        )
        placed = self("Add", patches, self("MatMul", self("MatMul", down, grid), across))
        placed = self("Transpose", self("Reshape", placed, [1, WIDTH, -1]), perm=[0, 2, 1])
        first = self("Slice", positions, [0], [1], [1])
        whole = self("Add", self.published("embeddings.cls_token"), first)
        return self("Concat", whole, placed, axis=1)


def weights() -> Path:
    return Path(hf_hub_download(REPO, FILE))


def backbone(exact: bool = False) -> onnx.ModelProto:
    """ImageNet-normalised `image`, with sides a multiple of 14, to `features`, one per patch."""
    add = _Graph(weights())
    projection = "embeddings.patch_embeddings.projection"
    parts = (add.published(f"{projection}.{part}") for part in ("weight", "bias"))
    patches = add("Conv", "image", *parts, strides=[PATCH, PATCH])
    shape = add("Shape", patches)
    x, taps = add.tokens(patches, shape), []
    for index in range(TAPS[-1]):
        x = add.block(x, f"encoder.layer.{index}", exact)
        if index + 1 in TAPS:
            taps.append(add.norm(x, "layernorm"))
    joined = add("Slice", add("Concat", *taps, axis=2), [1], [2**31], [1])
    grid = add("Concat", [1, FEATURES], add("Slice", shape, [2], [4]), axis=0)
    add("Reshape", add("Transpose", joined, perm=[0, 2, 1]), grid)
    add.nodes[-1].output[0] = "features"
    graph = helper.make_graph(
        add.nodes,
        "dinov2",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, "height", "width"])],
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, FEATURES, None, None])],
        list(add.tensors.values()),
    )
    return helper.make_model(graph, opset_imports=OPSETS, ir_version=8)


def session(graph: onnx.ModelProto) -> onnxruntime.InferenceSession:
    """Runs on the calling thread alone, so several threads can share it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    published = np.fromfile(weights(), np.uint8)
    options.add_external_initializers_from_files_in_memory([FILE], [published], [len(published)])
    return onnxruntime.InferenceSession(graph.SerializeToString(), options)


def features(backbone: onnxruntime.InferenceSession, rgb: np.ndarray) -> np.ndarray:
    """Rows × columns × features, in half precision to save disk."""
    (found,) = backbone.run(None, {"image": photos.normalised(rgb[None]).copy()})
    return np.ascontiguousarray(found[0].transpose(1, 2, 0), np.float16)
