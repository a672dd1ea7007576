"""Trains the matting network on composites, whose alpha is exact, and on model-labelled photos."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training import exported, photos, teaching
from models.training.fit import Batch, Length, fit, warm_rates
from models.training.hardware import DEVICE, HAS_GPU, in_half_precision
from models.training.head import Head
from models.training.matting.coarse import coarse_masks
from models.training.matting.composites import Composites
from models.training.matting.cutouts import Cutouts
from models.training.matting.network import MattingNetwork, alpha_of
from models.training.matting.real import real_mattes
from models.training.store import Arrays

BATCH = 96 if HAS_GPU else 8
CUTOUTS, HELD_OUT_CUTOUTS = 20_000 if HAS_GPU else 10_000, 400
STEPS = 10_000
BACKBONE_RATE, DECODER_RATE = (1e-3, 2e-3) if HAS_GPU else (5e-4, 1.5e-3)
PHOTO_WEIGHT = 0.6  # their alpha is a guess
ENTROPY_WEIGHT, DETAIL_WEIGHT = 0.25, 1.0
PYRAMID_LEVELS = 3


def train(
    files: Mapping[str, Path], work: Path, teacher: Path, length: Length, start_from: Path | None
) -> None:
    taught = None
    if HAS_GPU:
        taught = teaching.masks_of(list(files), lambda n: photos.read(files[n]).rgb, teacher, work)
    else:  # Half of the labelled photos give as many cutouts as a CPU has time for.
        labelled = [name for name in files if files[name].with_suffix(".png").is_file()]
        files = {name: files[name] for name in labelled[::2]}

    def composites(names: list[str], count: int) -> Composites:
        mattes, scenery = real_mattes({name: files[name] for name in names}, taught)
        print(f"matting: {len(mattes)} mattes of {len(names)} photos", flush=True)
        return Composites(Cutouts(mattes, scenery), count)

    learning_names, unseen_names = photos.split(files)
    learning = composites(learning_names, CUTOUTS)
    unseen = composites(unseen_names, HELD_OUT_CUTOUTS)
    head = exported.restored(Head(), teacher).to(DEVICE)
    network = _starting_network(start_from)
    warm = warm_rates(network)

    def draw(rng: np.random.Generator, _: float) -> Arrays:
        return {}  # the batch is made on the device

    def loss_of(_: Batch, __: float) -> Tensor:
        composite = learning.draw(BATCH)
        coarse = coarse_masks(composite, head)
        with in_half_precision():
            logit = network.logit(composite.rgb, coarse)
        weight = torch.where(composite.is_photo, PHOTO_WEIGHT, 1)
        return _loss(logit, composite.alpha, weight)

    def rate_of(name: str) -> float:
        if start_from:
            return warm[name]
        return BACKBONE_RATE if name.startswith("backbone.") else DECODER_RATE

    def held_out(average: nn.Module) -> str:
        torch.manual_seed(0)
        errors = []
        for composite in (unseen.draw(BATCH) for _ in range(16)):
            coarse = coarse_masks(composite, head)
            found = torch.stack([coarse, average(composite.rgb, coarse)])
            errors.append((found - composite.alpha).abs().mean((1, 2, 3, 4)))
        before, after = 1000 * torch.stack(errors).mean(0)
        return f"matte error {after:.1f} thousandths, from {before:.1f}"

    checkpoint = work / "matting.pt"
    length = length.or_steps(STEPS)
    best = fit(
        network, draw, loss_of, rate_of, length, checkpoint, held_out, with_soap=bool(start_from)
    )
    exported.write_matting(best, work / "matting.onnx")


def _starting_network(start_from: Path | None) -> nn.Module:
    network = MattingNetwork()
    if start_from:
        network = exported.restored(network.drop_last_stages(), start_from).train()
    else:
        network.backbone.load_imagenet()
        network.drop_last_stages()
    if not HAS_GPU:
        network.backbone.freeze_generic_parts()
    return network


def _loss(logit: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """The error of alpha and of its Laplacian pyramid, and cross-entropy, which never saturates."""
    error = (alpha_of(logit) - truth) * weight
    entropy = functional.binary_cross_entropy_with_logits(logit, truth, weight.expand_as(truth))
    loss = error.abs().mean() + ENTROPY_WEIGHT * entropy
    for _ in range(PYRAMID_LEVELS):
        smaller = functional.avg_pool2d(error, 2)
        detail = error - functional.interpolate(smaller, scale_factor=2, mode="bilinear")
        loss = loss + DETAIL_WEIGHT * detail.abs().mean()
        error = smaller
    return 10 * loss
