"""Builds ONNX graphs that hold no weights: they point into a published safetensors file.

onnxruntime folds the steps that join, transpose and quantise those weights when it loads a graph.
"""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

MICROSOFT = "com.microsoft"
OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]


class PublishedGraph:
    def __init__(self, weights: Path, name: str) -> None:
        with weights.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            self._header = json.loads(file.read(length))
        self._start = 8 + length
        self._file_name = weights.name
        self._name = name
        self._inputs: list[onnx.ValueInfoProto] = []
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}

    def input(self, name: str, shape: list[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def published(self, name: str) -> str:
        first, end = self._header[name]["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT)
        tensor.dims.extend(self._header[name]["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": self._file_name, "offset": self._start + first, "length": end - first}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors[name] = tensor
        return name

    def __call__(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = f"{self._name}/{len(self.nodes)}/{kind}"
        self.nodes.append(helper.make_node(kind, names, [name], name, **attributes))
        return name

    def norm(self, x: str, name: str, epsilon: float = 1e-6) -> str:
        gain, bias = (self.published(f"{name}.{part}") for part in ("weight", "bias"))
        return self("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def affine(self, x: str, weight: str, bias: str, exact: bool) -> str:
        """`weight` is inputs × outputs. Unless it is to be `exact`, the product is of integers."""
        if exact:
            return self("Add", self("MatMul", x, weight), bias)
        # Seven bits: eight overflow the 16-bit sums of x86 processors without VNNI.
        step = self("Div", self("ReduceMax", self("Abs", weight), axes=[0], keepdims=0), 63.0)
        whole = self("Cast", self("Round", self("Div", weight, step)), to=TensorProto.INT8)
        return self("DynamicQuantizeMatMul", x, whole, step, "", bias, domain=MICROSOFT)

    def finished(self, **outputs: str) -> onnx.ModelProto:
        for name, value in outputs.items():
            self.nodes.append(helper.make_node("Identity", [value], [name], name))
        graph = helper.make_graph(
            self.nodes,
            self._name,
            self._inputs,
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            list(self.tensors.values()),
        )
        return helper.make_model(graph, opset_imports=OPSETS, ir_version=8)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        name = f"constant {len(self.tensors) if isinstance(value, np.ndarray) else value}"
        self.tensors[name] = numpy_helper.from_array(array, name)
        return name
