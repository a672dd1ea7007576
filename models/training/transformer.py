"""Runs the frozen DINOv2-small in torch, on batches. It gives what the graph in `dinov2` gives."""

from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from models.training.dinov2 import GRID, HEADS, PATCH, TAPS, WIDTH, weights
from models.training.hardware import DEVICE, in_half_precision


@torch.no_grad()
def features(images: Tensor) -> Tensor:
    """Of ImageNet-normalised pictures whose sides are whole patches."""
    with in_half_precision():
        patches = functional.conv2d(images, *_pair("embeddings.patch_embeddings.projection"), PATCH)
        batch, _, rows, columns = patches.shape
        x = functional.pad(patches.flatten(2).mT, [0, 0, 1, 0]) + _positions(rows, columns)
        taps = []
        for index in range(TAPS[-1]):
            x = _block(x, f"encoder.layer.{index}")
            if index + 1 in TAPS:
                taps.append(_norm(x[:, 1:], "layernorm"))
    return torch.cat(taps, 2).view(batch, rows, columns, -1).permute(0, 3, 1, 2)


def _block(x: Tensor, name: str) -> Tensor:
    normal = _norm(x, f"{name}.norm1")
    asked = (
        _linear(normal, f"{name}.attention.attention.{part}").unflatten(2, (HEADS, -1))
        for part in ("query", "key", "value")
    )
    mixed = _attention(*(each.transpose(1, 2) for each in asked))
    change = _linear(mixed.transpose(1, 2).flatten(2), f"{name}.attention.output.dense")
    x = x.addcmul(change, _published()[f"{name}.layer_scale1.lambda1"])
    wide = functional.gelu(_linear(_norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"))
    return x.addcmul(_linear(wide, f"{name}.mlp.fc2"), _published()[f"{name}.layer_scale2.lambda1"])


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.is_cuda:
        return functional.scaled_dot_product_attention(query, key, value)
    # On a CPU, that takes half as long again.
    return (query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1) @ value


def _linear(x: Tensor, name: str) -> Tensor:
    return functional.linear(x, *_pair(name))


def _norm(x: Tensor, name: str) -> Tensor:
    return functional.layer_norm(x, [WIDTH], *_pair(name), eps=1e-6)


def _pair(name: str) -> tuple[Tensor, Tensor]:
    return _published()[f"{name}.weight"], _published()[f"{name}.bias"]


@cache
def _positions(rows: int, columns: int) -> Tensor:
    """The first is the class token, with its own value added."""
    first, grid = _published()["embeddings.position_embeddings"].split([1, GRID**2], 1)
    grid = grid.mT.reshape(1, WIDTH, GRID, GRID)
    grid = functional.interpolate(grid, (rows, columns), mode="bicubic").flatten(2).mT
    return torch.cat([first + _published()["embeddings.cls_token"], grid], 1)


@cache
def _published() -> dict[str, Tensor]:
    return load_file(weights(), DEVICE.type)
