"""Small real ONNX models whose right answers are known."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

# What the colour-key model takes for each layer, and a colour that it takes for neither.
SKY, PERSON, LAND = (110, 160, 230), (220, 60, 60), (70, 110, 60)
KEY_WEIGHTS, KEY_BIAS = [[-0.12, 0, 0.12], [0.12, -0.12, 0]], [-6.6, -7.2]


def write_graph(path, nodes, inputs, outputs, constants=None, metadata=None):
    """Nodes are (operator, inputs, output, attributes). Ports are name: (NumPy type, shape)."""

    def ports(described):
        return [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape
            )
            for name, (kind, shape) in described.items()
        ]

    graph = helper.make_graph(
        [
            helper.make_node(kind, given.split(), [made], **more)
            for kind, given, made, more in nodes
        ],
        path.stem,
        ports(inputs),
        ports(outputs),
        [
            numpy_helper.from_array(np.asarray(value), name)
            for name, value in (constants or {}).items()
        ],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def write_model(path, weights=KEY_WEIGHTS, bias=KEY_BIAS, feed="pixels = 14400", layers=None):
    """A 1×1 convolution of the picture, with a manifest beside it."""
    write_graph(
        path,
        [("Conv", "image weights bias", "out", {"kernel_shape": [1, 1]})],
        {"image": ("f4", [1, 3, "h", "w"])},
        {"out": ("f4", [1, len(bias), "h", "w"])},
        {"weights": np.float32(weights)[..., None, None], "bias": np.float32(bias)},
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


def write_hanging_model(path):
    """It counts its frames in a recurrent state, and on the fourth it loops for ever."""
    ports = {"i": (7, []), "go": (9, [1]), "x": (1, [1]), "on": (9, [1]), "y": (1, [1])}
    i, go, x, on, y = (helper.make_tensor_value_info(name, *port) for name, port in ports.items())
    steps = [helper.make_node("Identity", ["go"], ["on"]), helper.make_node("Neg", ["x"], ["y"])]
    body = helper.make_graph(steps, "body", [i, go, x], [on, y])
    write_graph(
        path,
        [
            ("Add", "n one", "next", {}),
            ("Greater", "next three", "stuck", {}),
            ("Loop", "ever stuck n", "spun", {"body": body}),
            ("Add", "image spun", "out", {}),
        ],
        {"image": ("f4", [1, 3, "h", "w"]), "n": ("f4", [1])},
        {"out": ("f4", [1, 3, "h", "w"]), "next": ("f4", [1])},
        {"one": np.float32([1]), "three": np.float32([3]), "ever": np.int64(2**62)},
    )
    path.with_suffix(".toml").write_text(
        f'format = 1\nname = "hang"\nfile = "{path.name}"\nstate = {{ n = "next" }}\n'
        '[input]\n[layers.sky]\ndecoder = "sigmoid"\n'
    )
    return str(path)
