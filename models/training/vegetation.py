"""Gives `precise` a fourth class, by a linear probe on DINOv2's features.

Final edges look for gaps of sky only in that class. It is as coarse as the patches.
"""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn
from torch.nn import functional

from models.training import dinov2, photos
from models.training.depth.collection import VEGETATION
from models.training.head import DETAIL

COLLECTIONS = ("siftflow", "stanford", "camvid", "labelmefacade", "coco")  # which label it
MOST_OF_EACH = 60
WEIGHT_DECAY = 2e-3


def chosen(names: list[str]) -> list[str]:
    """Takes photos evenly from each collection. With none of those, nothing is vegetation."""
    groups = ([n for n in names if photos.collection_of(n) == kind] for kind in COLLECTIONS)
    taken = [name for group in groups for name in group[:: len(group) // MOST_OF_EACH + 1]]
    return taken or names[:MOST_OF_EACH]


def fitted(examples: Iterable[tuple[np.ndarray, Path]]) -> nn.Linear:
    """Each example is a whole photo's features, and its file."""
    rows = []
    shares = []
    for features, file in examples:
        grid = features.shape[1], features.shape[0]
        labels = photos.labels_of(file, (dinov2.PATCH * grid[0], dinov2.PATCH * grid[1]))
        marks = np.dstack([labels == VEGETATION, labels < photos.NOT_SKY]).astype(np.float32)
        share, known = cv2.split(cv2.resize(marks, grid, interpolation=cv2.INTER_AREA))
        rows.append(features[known > 0.9])
        shares.append(share[known > 0.9])
    inputs, truth = (torch.from_numpy(np.concatenate(one)).float() for one in (rows, shares))
    probe = nn.Linear(dinov2.FEATURES, 1)
    optimiser = torch.optim.LBFGS(probe.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = functional.binary_cross_entropy_with_logits(probe(inputs)[:, 0], truth)
        total = total + WEIGHT_DECAY * probe.weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return probe


def add_to(file: Path, probe: nn.Linear) -> None:
    """Appends its logit to those of the graph."""
    model = onnx.load(file, load_external_data=False)
    graph = model.graph
    (last,) = (node for node in graph.node if "logits" in node.output)
    last.output[0] = "own logits"
    arrays = {
        "vegetation.weight": probe.weight.detach().numpy()[..., None, None],
        "vegetation.bias": probe.bias.detach().numpy(),
        "vegetation.scales": np.array([1, 1, DETAIL, DETAIL], np.float32),
    }
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in arrays.items())
    weight, bias, scales = arrays
    graph.node.extend(
        [
            helper.make_node("Conv", ["features", weight, bias], ["by patch"]),
            helper.make_node("Resize", ["by patch", "", scales], ["vegetation"], mode="linear"),
            helper.make_node("Concat", ["own logits", "vegetation"], ["logits"], axis=1),
        ]
    )
    graph.output[0].type.tensor_type.shape.dim[1].dim_value = len(photos.LAYERS) + 1
    file.write_bytes(model.SerializeToString())
