"""Turns a checkpoint into int8 ONNX with free height and width."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization

from models.training import photos
from models.training.network import averaged_student


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, stills: Path) -> None:
        names, _ = photos.split(stills)
        self._photos = (photos.read(stills, name) for name in names[::40])

    def get_next(self) -> dict[str, np.ndarray] | None:
        photo = next(self._photos, None)
        if not photo:
            return None
        return {"image": photos.normalised(photos.at_input_size(photo.rgb))[None]}


def export(stills: Path, checkpoint: Path, output: Path) -> None:
    network = averaged_student(checkpoint)
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "float.onnx")
        torch.onnx.export(
            network,
            (torch.zeros(1, 3, 144, 256),),
            exact,
            input_names=["image"],
            output_names=["logits"],
            dynamic_axes={"image": {2: "height", 3: "width"}, "logits": {2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        quantization.quantize_static(
            exact,
            output,
            Calibration(stills),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            # Full 8-bit weights overflow the 16-bit sums of x86 processors without VNNI.
            reduce_range=True,
            # Logits stay float: their steps would show as bands along edges.
            nodes_to_exclude=["/logits/Conv"],
        )
    onnx.checker.check_model(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path, help="folder with train.txt, for calibration")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("output", type=Path)
    export(**vars(parser.parse_args()))
