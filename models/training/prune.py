"""Narrows the inside of each residual block, keeping the channels that add most to its output."""

import torch
from torch import Tensor

from models.training.network import SLIM, Residual, Student


@torch.no_grad()
def pruned(wide: Student, images: Tensor) -> Student:
    blocks = {name: m for name, m in wide.named_modules() if isinstance(m, Residual)}
    activity: dict[str, Tensor] = {}
    for name, block in blocks.items():
        block.conv2.register_forward_pre_hook(
            lambda _, inputs, name=name: activity.update({name: inputs[0].std((0, 2, 3))})
        )
    wide.eval()(images)
    slim, weights = Student(SLIM), wide.state_dict()
    for name, block in blocks.items():
        worth = activity[name] * block.conv2.weight.square().sum((0, 2, 3)).sqrt()
        kept = worth.topk(len(slim.state_dict()[f"{name}.conv1.weight"])).indices
        for part in (
            "conv1.weight",
            "bn1.weight",
            "bn1.bias",
            "bn1.running_mean",
            "bn1.running_var",
        ):
            weights[f"{name}.{part}"] = weights[f"{name}.{part}"][kept]
        weights[f"{name}.conv2.weight"] = weights[f"{name}.conv2.weight"][:, kept]
    slim.load_state_dict(weights)
    return slim
