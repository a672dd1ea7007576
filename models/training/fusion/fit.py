"""Trains the fusion network on its own masks, so that it learns to recover from its mistakes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hinter.inference.distillation import cues
from models.training.blocks import fused
from models.training.fusion.clips import Rng
from models.training.fusion.examples import Example, first_prior
from models.training.fusion.network import COARSE_CUES, FINE_CUES, Fusion

BATCH, RATE = 6, 6e-3
COLOUR = slice(7, 10)  # of the fine cues


def train(network: Fusion, examples: Sequence[Example], steps: int, rng: Rng) -> None:
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, total_steps=steps, pct_start=0.06, anneal_strategy="linear"
    )
    # For each clip: the step that it has reached, and the network's mask of the one before.
    playheads = [(0, first_prior(one, rng)) for one in examples]
    losses = []
    for done in range(1, steps + 1):
        chosen: list[int] = rng.choice(len(examples), BATCH, replace=False).tolist()
        batch = [_inputs(examples[index], *playheads[index], rng) for index in chosen]
        flips = [axis for axis in (2, 3) if rng.random() < 0.5]
        fine, coarse, truth = (
            torch.from_numpy(np.stack(arrays)).flip(flips).to(memory_format=torch.channels_last)
            for arrays in zip(*batch, strict=True)
        )
        logits = network(fine, coarse)
        loss = _loss(logits, truth)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        masks = logits.detach().sigmoid().flip(flips)[:, 0].numpy()
        for index, mask in zip(chosen, masks, strict=True):
            step = (playheads[index][0] + 1) % len(examples[index].steps)
            playheads[index] = (step, mask.copy() if step else first_prior(examples[index], rng))
        losses.append(loss.item())
        if done % 250 == 0:
            print(f"step {done}: loss {np.mean(losses[-250:]):.3f}", flush=True)


def export(network: Fusion, output: Path) -> None:
    inputs = (torch.zeros(1, FINE_CUES, 72, 120), torch.zeros(1, COARSE_CUES, 36, 60))
    names = ["fine", "coarse", "logits"]
    torch.onnx.export(
        fused(network),
        inputs,
        output,
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {2: f"{name} rows", 3: f"{name} columns"} for name in names},
        opset_version=17,
        dynamo=False,
    )


def _inputs(one: Example, index: int, prior: np.ndarray, rng: Rng) -> tuple[np.ndarray, ...]:
    step = one.steps[index]
    fine, coarse = cues.joined(
        step.from_teacher, cues.from_last_frame(step.features, prior, step.flow)
    )
    fine[COLOUR] = fine[COLOUR][rng.permutation(3)] * rng.uniform(0.6, 1.2) * rng.choice([-1, 1])
    # A real thing changes more than a warped photo does, and the head is then less sure of it.
    fine[0] = fine[0] * rng.uniform(0.7, 1.1) + rng.normal(-0.05, 0.1)
    return fine, coarse, step.truth[None]


def _loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy that weighs edges more, and a soft IoU, which counts small things fully."""
    is_edge = (functional.avg_pool2d(truth, 5, 1, 2, count_include_pad=False) - truth).abs() > 0.05
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, 1 + 3.0 * is_edge)
    found = logits.sigmoid()
    wrong = (found - truth).abs().sum((1, 2, 3))
    either = torch.maximum(found, truth).sum((1, 2, 3))
    return 2 * entropy + (wrong / (either + 20)).mean()
