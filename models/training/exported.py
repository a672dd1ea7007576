"""The networks as ONNX with free height and width, and back again for fine-tuning."""

import io
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization
from torch import Tensor, nn

from models.training import dinov2
from models.training.blocks import fused


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, images: Iterable[Tensor]) -> None:
        self._feeds = ({"image": image.contiguous().numpy()} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def write_fast(
    student: nn.Module,
    examples: Iterable[Tensor],
    output: Path,
    gives: str = "logits",
    quantised: str = "/",
) -> None:
    """Only nodes whose names start with `quantised` are."""
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "float.onnx")
        onnx.save(_graph(student, gives, image=torch.zeros(1, 3, 144, 256)), exact)
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        names = [node.name for node in onnx.load(exact).graph.node]
        quantization.quantize_static(
            exact,
            output,
            _Calibration(examples),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            # Full 8-bit weights overflow the 16-bit sums of x86 processors without VNNI.
            reduce_range=True,
            nodes_to_quantize=[name for name in names if name.startswith(quantised)],
            # Logits stay float: their steps would show as bands along edges.
            nodes_to_exclude=["/logits/Conv"],
        )
    onnx.checker.check_model(output)


def write_precise(head: nn.Module, output: Path, gives: str = "logits") -> None:
    image = torch.zeros(1, 3, 20 * dinov2.PATCH, 24 * dinov2.PATCH)
    features = torch.zeros(1, dinov2.FEATURES, 20, 24)
    ours = _graph(head, gives, image=image, features=features).graph
    whole = dinov2.backbone()
    whole.graph.node.extend(ours.node)
    whole.graph.initializer.extend(ours.initializer)
    whole.graph.output[0].CopyFrom(ours.output[0])
    output.write_bytes(whole.SerializeToString())


def write_matting(network: nn.Module, output: Path) -> None:
    """It stays float, since whole numbers would show as bands in soft alpha."""
    inputs = {"rgb": torch.zeros(1, 3, 96, 128), "coarse": torch.zeros(1, 1, 96, 128)}
    output.write_bytes(_graph(network, "alpha", **inputs).SerializeToString())


def restored(network: nn.Module, file: Path) -> nn.Module:
    """The network, fused as it was for export, with the file's weights."""
    held = onnx.load(file, load_external_data=False).graph.initializer
    saved = {t.name: numpy_helper.to_array(t) for t in held if not t.external_data}
    network = fused(network).requires_grad_()
    for name, parameter in network.state_dict().items():
        if name in saved:
            values = saved[name].copy()
        else:
            steps = saved.get(f"{name}_scale", saved.get(f"{name}_quantized_scale"))
            values = (saved[f"{name}_quantized"].T * steps).T
        parameter.copy_(torch.from_numpy(values))
    return network


def _graph(network: nn.Module, gives: str, **inputs: Tensor) -> onnx.ModelProto:
    file = io.BytesIO()
    axes = {name: {2: f"{name} rows", 3: f"{name} columns"} for name in (*inputs, gives)}
    torch.onnx.export(
        fused(network).cpu(),
        tuple(inputs.values()),
        file,  # type: ignore[arg-type]
        input_names=list(inputs),
        output_names=[gives],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())
