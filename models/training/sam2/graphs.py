"""SAM 2's four graphs, and the published weights that they point into."""

from pathlib import Path

import onnx

from models.training.sam2 import image_encoder, mask_decoder, memory
from models.training.sam2.layers import Sam2Graph


def graphs(weights: Path, exact: bool = False) -> dict[str, onnx.ModelProto]:
    """By their files' stems. Unless they are to be `exact`, the wide layers work on integers."""
    return {
        "image_encoder": image_encoder.build(Sam2Graph(weights, "hiera", exact)),
        "mask_decoder": mask_decoder.build(Sam2Graph(weights, "decoder", exact=True)),
        "memory_encoder": memory.build_encoder(Sam2Graph(weights, "memory", exact)),
        "memory_attention": memory.build_attention(Sam2Graph(weights, "attention", exact)),
    }
