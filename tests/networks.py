"""Small real ONNX models whose right answers are known."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# What the colour-key model takes for each layer, and a colour that it takes for neither.
SKY, PERSON, LAND = (110, 160, 230), (220, 60, 60), (70, 110, 60)
KEY_WEIGHTS, KEY_BIAS = [[-0.12, 0, 0.12], [0.12, -0.12, 0]], [-6.6, -7.2]


def write_model(path, weights=KEY_WEIGHTS, bias=KEY_BIAS, feed="pixels = 14400", layers=None):
    """A 1×1 convolution of the picture, with a manifest beside it."""
    graph = helper.make_graph(
        [helper.make_node("Conv", ["image", "weights", "bias"], ["out"], kernel_shape=[1, 1])],
        "key",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, "h", "w"])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, len(bias), "h", "w"])],
        [
            numpy_helper.from_array(np.float32(weights)[..., None, None], "weights"),
            numpy_helper.from_array(np.float32(bias), "bias"),
        ],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    text = (
        f'format = 1\nname = "{path.stem}"\nfile = "{path.name}"\n[input]\nmultiple = 2\n{feed}\n'
    )
    for name, (decoder, channel) in (
        layers or {"sky": ("sigmoid", 0), "person": ("sigmoid", 1)}
    ).items():
        text += f'[layers.{name}]\ndecoder = "{decoder}"\nchannels = [{channel}]\n'
    path.with_suffix(".toml").write_text(text, encoding="utf-8")
    return str(path)
