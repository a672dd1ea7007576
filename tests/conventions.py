"""One small ONNX graph for each output convention, with the real models' inputs and outputs.

Each looks at `PICTURE`, or gives fixed detections, so that the right answer is known.
"""

import numpy as np

from hinter.inference.sketch import SCALINGS
from tests.networks import KEY_BIAS, KEY_WEIGHTS, LAND, PERSON, SKY, write_graph

PICTURE = np.full((360, 640, 3), LAND, np.uint8)
PICTURE[:120] = SKY
PICTURE[90:, 160:320] = PERSON
NEAR, FAR = (160, 90, 320, 360), (440, 140, 480, 240)  # left, top, right and bottom
ONE_BY_ONE = {"kernel_shape": [1, 1]}
CELLS = {320: 2100, 416: 3549, 640: 8400}


def keyed(count, sky, person, scaling):
    """A 1×1 convolution that keys on colour, if its input is scaled as `scaling` says."""
    weights, bias = np.zeros((count, 3), np.float32), np.full(count, -9, np.float32)
    bias[0] = 0
    mean, std = (
        np.float32(SCALINGS[scaling].get(k, [v] * 3)) for k, v in (("mean", 0), ("std", 1))
    )
    for channel, key, offset in zip((sky, person), KEY_WEIGHTS, KEY_BIAS, strict=True):
        if channel is not None:
            weights[channel], bias[channel] = key * std, offset + key @ mean
    return {"weights": weights[..., None, None], "bias": bias}


def ddrnet(path, count=19, sky=10, person=11, scaling="imagenet"):
    nodes = [
        ("AveragePool", "image", "small", {"kernel_shape": [8, 8], "strides": [8, 8]}),
        ("Conv", "small weights bias", "logits", ONE_BY_ONE),
    ]
    ports = {"image": ("f4", [1, 3, 512, 1024])}, {"logits": ("f4", [1, count, 64, 128])}
    return write_graph(path, nodes, *ports, keyed(count, sky, person, scaling))


def deeplab(path):
    nodes = [
        ("Cast", "ImageTensor", "floats", {"to": 1}),
        ("Transpose", "floats", "planes", {"perm": [0, 3, 1, 2]}),
        ("Conv", "planes weights bias", "logits", ONE_BY_ONE),
        ("ArgMax", "logits", "best", {"axis": 1, "keepdims": 0}),
        ("Cast", "best", "SemanticPredictions", {"to": 6}),
    ]
    ports = (
        {"ImageTensor": ("u1", [1, 513, 513, 3])},
        {"SemanticPredictions": ("i4", [1, 513, 513])},
    )
    return write_graph(path, nodes, *ports, keyed(21, 20, 15, "0..255"))


def matte(path, output="alphas", last="Sigmoid"):
    nodes = [("Conv", "image weights bias", "logit", ONE_BY_ONE), (last, "logit", output, {})]
    ports = {"image": ("f4", [1, 3, 256, 256])}, {output: ("f4", [1, 1, 256, 256])}
    return write_graph(path, nodes, *ports, keyed(1, None, 0, "0..1"))


def rvm(path, kind="f4"):
    """Its alpha is the mean of what it sees now and its state, which starts at 0."""
    to = {"f4": 1, "f2": 10}[kind]
    nodes = [
        ("Cast", "src", "floats", {"to": 1}),
        ("Conv", "floats weights bias", "logit", ONE_BY_ONE),
        ("Sigmoid", "logit", "seen", {}),
        ("Mul", "seen downsample_ratio", "scaled", {}),
        ("Cast", "r1i", "state", {"to": 1}),
        ("Add", "scaled state", "sum", {}),
        ("Mul", "sum half", "mean", {}),
        ("Cast", "mean", "pha", {"to": to}),
        ("Identity", "pha", "r1o", {}),
        ("Identity", "src", "fgr", {}),
    ]
    inputs = {
        "src": (kind, ["b", 3, "h", "w"]),
        "r1i": (kind, ["b", "c", "y", "x"]),
        "downsample_ratio": ("f4", [1]),
    }
    outputs = {name: (kind, ["b", n, "h", "w"]) for name, n in (("fgr", 3), ("pha", 1), ("r1o", 1))}
    return write_graph(
        path, nodes, inputs, outputs, keyed(1, None, 0, "0..1") | {"half": np.float32([0.5])}
    )


def depth(path):
    """Inverse depth: the person is at a third of the land's distance, and the sky far off."""
    constants = keyed(2, 0, 1, "imagenet") | {
        "mix": np.float32([-1, 2]).reshape(1, 2, 1, 1),
        "one": np.float32([1]),
    }
    nodes = [
        ("Conv", "pixel_values weights bias", "logits", ONE_BY_ONE),
        ("Sigmoid", "logits", "seen", {}),
        ("Conv", "seen mix one", "predicted_depth", ONE_BY_ONE),
    ]
    ports = (
        {"pixel_values": ("f4", [1, 3, "h", "w"])},
        {"predicted_depth": ("f4", [1, 1, "h", "w"])},
    )
    return write_graph(path, nodes, *ports, constants)


def fixed(path, shape, arrays, metadata=None):
    nodes = [
        ("ReduceMean", "images", "mean", {}),
        ("Mul", "mean zero", "zeros", {}),
        ("Reshape", "zeros flat", "nothing", {}),
    ]
    nodes += [("Add", f"nothing {name}_values", name, {}) for name in arrays]
    constants = {f"{name}_values": np.float32(array) for name, array in arrays.items()}
    outputs = {name: ("f4", array.shape) for name, array in arrays.items()}
    constants |= {"zero": np.float32([0]), "flat": np.int64([1])}
    return write_graph(path, nodes, {"images": ("f4", shape)}, outputs, constants, metadata)


def in_input(points, side, centred=True):
    return np.reshape(points, (-1, 2)) * side / 640 + (0, side * 140 / 640 * centred)


def centre_and_size(box, side, centred=True):
    first, last = in_input(box, side, centred)
    return np.concatenate([(first + last) / 2, last - first])


def skeleton(box):
    """Standing, with the left hand raised."""
    across = [0, 0.08, -0.08, 0.2, -0.2, 0.4, -0.4, 0.7, -0.45, 0.7, -0.45] + [0.25, -0.25] * 3
    down = [0.12, 0.1, 0.1, 0.11, 0.11, 0.3, 0.3, 0.3, 0.55, 0.05, 0.75, 0.75, 0.75, 0.9, 0.9, 1, 1]
    left, top, right, bottom = box
    return np.column_stack([np.add(across, 0.5), down]) * (right - left, bottom - top) + (left, top)


def yolo_head(side, rows):
    """The near person twice, the far one, and one that scores too little."""
    head = np.zeros((1, rows, CELLS[side]))
    for cell, (box, score) in enumerate(
        [(NEAR, 0.9), (np.add(NEAR, 4), 0.8), (FAR, 0.7), ((0, 0, 50, 90), 0.1)]
    ):
        head[0, :5, cell] = *centre_and_size(box, side), score
    return head


def yolo_boxes(path):
    return fixed(path, [1, 3, 320, 320], {"output0": yolo_head(320, 84)})


def yolo_masks(path):
    head, prototypes = yolo_head(320, 116), np.zeros((1, 32, 80, 80))
    head[0, 90], prototypes[0, 6] = 2, 5
    return fixed(path, [1, 3, 320, 320], {"output0": head, "output1": prototypes})


def yolo_pose(path, found=True):
    head = yolo_head(640, 56)
    for cell, box in enumerate([NEAR, NEAR, FAR]):
        head[0, 5:, cell] = np.column_stack([in_input(skeleton(box), 640), np.ones(17)]).ravel()
    return fixed(
        path,
        [1, 3, 640, 640],
        {"output0": head * found},
        {"task": "pose", "names": "{0: 'person'}"},
    )


def yolox(path):
    rows = np.zeros((1, CELLS[416], 85))
    for (cell, place, stride), box, score in zip(
        [(53, (1, 1), 8), (2704 + 2, (2, 0), 16)], (NEAR, FAR), (0.9, 0.7), strict=True
    ):
        values = centre_and_size(box, 416, centred=False) / stride
        rows[0, cell, :6] = *(values[:2] - place), *np.log(values[2:]), 1, score
    return fixed(path, [1, 3, 416, 416], {"output": rows})


def movenet(path):
    points = np.column_stack([in_input(skeleton(NEAR), 1)[:, ::-1], np.full(17, 0.8)])
    return fixed(path, [1, 192, 192, 3], {"output": points[None, None]})


BUILDERS = {
    "softmax": ddrnet,
    "labels": deeplab,
    "probability": matte,
    "recurrent": rvm,
    "depth": depth,
    "yolo-boxes": yolo_boxes,
    "yolo-masks": yolo_masks,
    "yolo-pose": yolo_pose,
    "yolox": yolox,
    "movenet": movenet,
}
