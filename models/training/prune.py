"""Narrows the published ResNet-18, so that it is quick on processors without VNNI."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from models.training.student import SLIM, WIDE, Backbone, Residual

PUBLISHED = "timm/resnet18.a1_in1k"
_PER_CHANNEL = ("conv1.weight", "bn1.weight", "bn1.bias", "bn1.running_mean", "bn1.running_var")


@torch.no_grad()
def pruned_imagenet(images: Tensor) -> dict[str, Tensor]:
    """The weights of a slim backbone. The channels are chosen by what they do on the images."""
    wide = Backbone(WIDE).eval()
    published = load_file(hf_hub_download(PUBLISHED, "model.safetensors"))
    weights = {name: published[name] for name in wide.state_dict()}
    wide.load_state_dict(weights)
    blocks = {name: m for name, m in wide.named_modules() if isinstance(m, Residual)}
    activity: dict[str, Tensor] = {}
    for name, block in blocks.items():
        block.conv2.register_forward_pre_hook(
            lambda _, inputs, name=name: activity.update({name: inputs[0].std((0, 2, 3))})
        )
    wide(images)
    for name, block in blocks.items():
        worth = activity[name] * block.conv2.weight.square().sum((0, 2, 3)).sqrt()
        kept = worth.topk(SLIM[int(name.removeprefix("layer")[0]) - 1]).indices
        for part in _PER_CHANNEL:
            weights[f"{name}.{part}"] = weights[f"{name}.{part}"][kept]
        weights[f"{name}.conv2.weight"] = weights[f"{name}.conv2.weight"][:, kept]
    return weights
