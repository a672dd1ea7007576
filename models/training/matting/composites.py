"""Puts cutouts on backgrounds, and films the result with a poor camera. It runs on the device."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.training.hardware import DEVICE, HAS_GPU, made_ahead
from models.training.matting import filters
from models.training.matting.cutouts import SIDE, Cutouts
from models.training.matting.filters import blurred, chance, log_uniform, uniform
from models.training.matting.real import Subject

SIZE = 224 if HAS_GPU else 128
MADE_TOGETHER = 50
SHUTTER_SAMPLES = 9
CAMOUFLAGE_SHARE = 0.25
YCBCR_FROM_RGB = ((0.299, 0.587, 0.114), (-0.169, -0.331, 0.5), (0.5, -0.419, -0.081))


class Composite(NamedTuple):
    rgb: Tensor
    alpha: Tensor
    subject: Tensor
    is_photo: Tensor


class Composites:
    def __init__(self, cutouts: Cutouts, count: int) -> None:
        """Makes so many cutouts, and keeps them on the device."""

        def make(index: int) -> list[np.ndarray]:
            rng = np.random.default_rng(index)
            made = zip(*(cutouts.draw(rng) for _ in range(MADE_TOGETHER)), strict=True)
            backgrounds = [cutouts.background(rng) for _ in range(MADE_TOGETHER // 2)]
            skies = [cutouts.sky(rng) for _ in range(MADE_TOGETHER // 16)]
            return [np.stack(part) for part in (*made, backgrounds, skies)]

        batches = made_ahead(make, range(count // MADE_TOGETHER))
        parts = zip(
            *([torch.from_numpy(part).to(DEVICE) for part in batch] for batch in batches),
            strict=True,
        )
        self._rgba, self._subject, self._is_photo, self._backgrounds, self._skies = map(
            torch.cat, parts
        )

    def draw(self, count: int) -> Composite:
        chosen = torch.randint(len(self._rgba), (count,), device=DEVICE)
        subject = self._subject[chosen].view(-1, 1, 1, 1)
        is_photo = self._is_photo[chosen].view(-1, 1, 1, 1)
        own, alpha = _turned(self._rgba[chosen]).split([3, 1], 1)
        before_sky = (subject == Subject.LAND) & chance(count, 0.85)
        behind = self._behind(own, alpha, before_sky)
        # Light mixes linearly in a camera, and as it is encoded in an editor.
        gamma = uniform(count, 1, 2.2).where(chance(count, 0.5), 1)
        layer = torch.cat([own**gamma * alpha, alpha], 1)
        layer = blurred(_in_motion(layer), log_uniform(count, 0.5, 2.5) * chance(count, 0.2))
        covering, moved_alpha = layer.split([3, 1], 1)
        mixed = (covering + behind**gamma * (1 - moved_alpha)).clamp(min=0) ** (1 / gamma)
        alpha = alpha.where(is_photo, moved_alpha)
        rgb = own.where(is_photo, mixed)
        softness_px = uniform(count, 0.3, 1.2) * chance(count, 0.4)
        rgb, alpha = blurred(torch.cat([rgb, alpha], 1), softness_px).split([3, 1], 1)
        return Composite(_filmed(rgb), alpha.clamp(0, 1), subject, is_photo)

    def _behind(self, own: Tensor, alpha: Tensor, before_sky: Tensor) -> Tensor:
        count = len(own)
        behind = _turned(_some(self._backgrounds, count))
        # Another cutout among the scenery keeps the network from finding edges by their pasting.
        other, covers = _turned(_some(self._rgba, count)).split([3, 1], 1)
        behind = behind.lerp(other, covers * chance(count, 0.35))
        behind = blurred(behind, log_uniform(count, 0.6, 6) * chance(count, 0.3))
        mean = behind.mean((2, 3), keepdim=True)
        like_own = filters.mean_where(own, alpha)
        behind = behind + (like_own - mean) * uniform(count, 0.4, 1) * chance(count, 0.25)
        behind = _camouflaging(behind, own, alpha).where(chance(count, CAMOUFLAGE_SHARE), behind)
        wall = uniform(count, 0, 1) + 0.1 * torch.randn(count, 3, 1, 1, device=DEVICE)
        behind = behind.lerp(wall, uniform(count, 0.6, 1) * chance(count, 0.12))
        return _turned(_some(self._skies, count)).where(before_sky, behind).clamp(0, 1)


def _camouflaging(behind: Tensor, own: Tensor, alpha: Tensor) -> Tensor:
    """Gives half of the scenery nearly the colour of the cutout's rim, as a shelf has a coat's.

    The strongest edge is then the scenery's own, and the true outline is faint.
    """
    count = len(own)
    grey = blurred(behind.mean(1, keepdim=True), uniform(count, 1, 3))
    part = (60 * (grey - grey.mean((2, 3), keepdim=True))).sigmoid()
    rim = alpha * (1 - blurred(alpha, uniform(count, 4, 6)))
    apart = uniform(count, 0.03, 0.16) * (2 * chance(count, 0.6) - 1)
    pattern = (behind - filters.mean_where(behind, part)) * uniform(count, 0.05, 0.4)
    return behind.lerp(filters.mean_where(own, rim) + apart + pattern, part)


def _some(pictures: Tensor, count: int) -> Tensor:
    return pictures[torch.randint(len(pictures), (count,), device=DEVICE)]


def _turned(pictures: Tensor) -> Tensor:
    """Crops pictures of bytes at random, a little turned and perhaps mirrored, as floats."""
    count = len(pictures)
    scale = log_uniform(count, 0.85, 1.25).flatten() * SIZE / SIDE
    angle = (uniform(count, -0.6, 0.6) * chance(count, 0.5)).flatten()
    mirror = 1 - 2 * chance(count, 0.5).flatten().float()
    shift = (1 - scale) * (2 * torch.rand(2, count, device=DEVICE) - 1)
    cos = scale * angle.cos()
    sin = scale * angle.sin()
    warp = torch.stack([cos * mirror, -sin, shift[0], sin * mirror, cos, shift[1]], 1)
    grid = functional.affine_grid(warp.view(-1, 2, 3), [count, 1, SIZE, SIZE], align_corners=False)
    planes = pictures.permute(0, 3, 1, 2).float() / 255
    return functional.grid_sample(planes, grid, "bicubic", "reflection", False).clamp(0, 1)


def _in_motion(layer: Tensor) -> Tensor:
    """Smears some of the layers, more in some places than in others, as a limb is."""
    count = len(layer)
    reach = log_uniform(count, 1.5, 9) * chance(count, 0.25) * 2 / SIZE
    direction = torch.randn(count, 2, 1, 1, device=DEVICE)
    direction = direction / direction.norm(dim=1, keepdim=True)
    speed = (0.7 + 0.6 * filters.smooth_noise(layer, 75)).clamp(0, 1.3)
    path = (reach * direction * speed).permute(0, 2, 3, 1)
    grid = filters.plain_grid(layer)
    moments = np.linspace(-1, 1, SHUTTER_SAMPLES)
    moving = reach.flatten().nonzero()[:, 0]
    seen = [filters.warped(layer[moving], grid[moving] + t * path[moving]) for t in moments]
    return layer.index_copy(0, moving, torch.stack(seen).mean(0))


def _filmed(rgb: Tensor) -> Tensor:
    """Adds exposure, white balance, sharpening, noise and compression."""
    count = len(rgb)
    balance = (0.06 * torch.randn(count, 3, 1, 1, device=DEVICE)).exp()
    rgb = rgb.clamp(min=0) ** log_uniform(count, 0.75, 1.4) * balance
    rgb = rgb * log_uniform(count, 0.6, 1.25)
    saturation = uniform(count, 0.5, 1.3) * chance(count, 0.96)
    rgb = rgb.mean(1, keepdim=True).lerp(rgb, saturation)
    detail = rgb - blurred(rgb, uniform(count, 0.8, 2))
    rgb = rgb + detail * uniform(count, 0, 0.9) * chance(count, 0.25)
    grain = torch.randn_like(rgb[:, :1]) + 0.6 * torch.randn_like(rgb)
    rgb = (rgb + grain * log_uniform(count, 0.001, 0.025)).clamp(0, 1)
    return _compressed(rgb).where(chance(count, 0.75), rgb).clamp(0, 1)


def _compressed(rgb: Tensor) -> Tensor:
    """Halves the colour's resolution, and rounds the cosine transform of blocks, as codecs do."""
    matrix = torch.tensor(YCBCR_FROM_RGB, device=DEVICE)
    luma, chroma = torch.einsum("ij,bjhw->bihw", matrix, rgb).split([1, 2], 1)
    step = log_uniform(len(rgb), 0.004, 0.05)
    chroma = _quantised(functional.avg_pool2d(chroma, 2), step)
    chroma = functional.interpolate(chroma, scale_factor=2, mode="bilinear")
    planes = torch.cat([_quantised(luma, step), chroma], 1)
    return torch.einsum("ij,bjhw->bihw", torch.linalg.inv_ex(matrix).inverse, planes)


def _quantised(planes: Tensor, step: Tensor) -> Tensor:
    index = torch.arange(8, device=DEVICE)
    cosines = (math.pi / 8 * index[:, None] * (index + 0.5)).cos()
    cosines = cosines / cosines.norm(dim=1, keepdim=True)
    blocks = planes.shape[-1] // 8
    transform = torch.kron(torch.eye(blocks, device=DEVICE), cosines)
    steps = step * (1 + 0.35 * (index[:, None] + index)).repeat(blocks, blocks)
    return transform.T @ ((transform @ planes @ transform.T / steps).round() * steps) @ transform
