"""Random numbers and filters for batches of pictures, on the training device."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from models.training.hardware import DEVICE


def uniform(count: int, low: float, high: float) -> Tensor:
    """One number for each picture of a batch."""
    return low + (high - low) * torch.rand(count, 1, 1, 1, device=DEVICE)


def log_uniform(count: int, low: float, high: float) -> Tensor:
    return uniform(count, math.log(low), math.log(high)).exp()


def chance(count: int, share: float) -> Tensor:
    return uniform(count, 0, 1) < share


def smooth_noise(like: Tensor, cell_px: int, channels: int = 1) -> Tensor:
    cells = -(-like.shape[-1] // cell_px)
    grid = torch.randn(len(like), channels, cells, cells, device=DEVICE)
    return functional.interpolate(grid, like.shape[2:], mode="bicubic")


def blurred(x: Tensor, sigma_px: Tensor) -> Tensor:
    """Blurs each square picture by a Gaussian of its own, as two matrix products."""
    pixels = torch.arange(x.shape[-1], device=DEVICE)
    apart = (pixels[:, None] - pixels).square()
    weights = (-apart / (2 * sigma_px.square() + 1e-4)).softmax(-1)
    return weights @ x @ weights.mT


def warped(x: Tensor, grid: Tensor) -> Tensor:
    return functional.grid_sample(x, grid, padding_mode="reflection", align_corners=False)


def plain_grid(like: Tensor) -> Tensor:
    identity = torch.eye(2, 3, device=DEVICE).expand(len(like), 2, 3)
    return functional.affine_grid(identity, list(like.shape), align_corners=False)


def mean_where(planes: Tensor, weight: Tensor) -> Tensor:
    """Gives the weighted mean of each plane."""
    return (planes * weight).sum((2, 3), keepdim=True) / (weight.sum((2, 3), keepdim=True) + 1)
