"""DDRNet-23-slim with random weights, as a baseline for timing only.

After Hong, Pan, Sun and Jia, "Deep Dual-resolution Networks for Real-time and Accurate Semantic
Segmentation of Road Scenes" (2021). Batch normalisation is folded away, as runtimes do.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from hinter.inference.manifest import Input, Manifest, Output

SIZE, CLASSES, SKY = (1024, 512), 19, 10


class _Map(NamedTuple):
    name: str
    channels: int
    stride: int


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self._rng = np.random.default_rng(0)

    def node(self, kind: str, x: _Map, *more: str, **attributes: Any) -> _Map:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, [x.name, *more], [name], **attributes))
        return x._replace(name=name)

    def constant(self, values: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(values, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def conv(self, x: _Map, channels: int, size: int, stride: int = 1, relu: bool = True) -> _Map:
        shape = channels, x.channels, size, size
        kernel = self._rng.standard_normal(shape, np.float32) / np.float32(size * x.channels**0.5)
        given = self.constant(kernel), self.constant(np.zeros(channels, np.float32))
        y = self.node("Conv", x, *given, strides=[stride] * 2, pads=[size // 2] * 4)
        y = _Map(y.name, channels, x.stride * stride)
        return self.node("Relu", y) if relu else y

    def sum(self, x: _Map, y: _Map) -> _Map:
        if y.stride > x.stride:
            size = np.array([1, y.channels, SIZE[1] // x.stride, SIZE[0] // x.stride])
            y = self.node("Resize", y, "", "", self.constant(size), mode="linear")
        return self.node("Relu", self.node("Add", x, y.name))

    def residual(self, x: _Map, change: _Map) -> _Map:
        if x[1:] != change[1:]:
            x = self.conv(x, change.channels, 1, change.stride // x.stride, relu=False)
        return self.sum(change, x)

    def stage(self, x: _Map, channels: int, stride: int = 1) -> _Map:
        for step in (stride, 1):
            x = self.residual(
                x, self.conv(self.conv(x, channels, 3, step), channels, 3, relu=False)
            )
        return x

    def bottleneck(self, x: _Map, stride: int) -> _Map:
        inner = self.conv(self.conv(x, x.channels, 1), x.channels, 3, stride)
        return self.residual(x, self.conv(inner, 2 * x.channels, 1, relu=False))

    def pyramid(self, x: _Map) -> _Map:
        levels = [self.conv(x, 128, 1)]
        for step in (2, 4, 8, 0):
            window = {"kernel_shape": [2 * step + 1] * 2, "strides": [step] * 2, "pads": [step] * 4}
            pooled = (
                self.node("AveragePool", x, **window) if step else self.node("GlobalAveragePool", x)
            )
            coarse = self.conv(pooled._replace(stride=2 * x.stride), 128, 1)
            levels.append(self.conv(self.sum(levels[-1], coarse), 128, 3))
        joined = self.node("Concat", levels[0], *(level.name for level in levels[1:]), axis=1)
        return self.residual(x, self.conv(joined._replace(channels=640), 128, 1, relu=False))


def write_ddrnet(path: Path) -> tuple[Manifest, int]:
    """Its manifest, and its number of parameters."""
    b = _Builder()
    high = b.stage(b.stage(b.conv(b.conv(_Map("image", 3, 1), 32, 3, 2), 32, 3, 2), 32), 64, 2)
    low = high
    for channels in (128, 256):
        low, high = b.stage(low, channels, 2), b.stage(high, 64)
        down = high if channels == 128 else b.conv(high, 128, 3, 2)
        down = b.conv(down, channels, 3, 2, relu=False)
        low, high = b.sum(low, down), b.sum(high, b.conv(low, 64, 1, relu=False))
    joined = b.sum(b.bottleneck(high, 1), b.pyramid(b.bottleneck(low, 2)))
    logits = b.conv(b.conv(joined, 64, 3), CLASSES, 1, relu=False)
    ports = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("image", (1, 3, *SIZE[::-1])), (logits.name, None))
    ]
    graph = helper.make_graph(b.nodes, "ddrnet", ports[0], ports[1], b.weights)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )
    manifest = Manifest(
        name="ddrnet",
        file=path,
        input=Input(size=SIZE, mean=(124, 116, 104), std=(58, 57, 57)),
        layers={"sky": Output(decoder="softmax", channels=(SKY,))},
    )
    return manifest, sum(int(np.prod(weight.dims)) for weight in b.weights)
