"""The training loop that all the networks share. Started again, it resumes."""

import math
import time
from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.training import photos
from models.training.muon import Muon
from models.training.photos import Photo


def images_of(batch: Sequence[Photo]) -> Tensor:
    return torch.from_numpy(photos.normalised(np.stack([photo.rgb for photo in batch])))


def features_of(batch: Sequence[Photo]) -> Tensor:
    grids = np.stack([photo.features for photo in batch if photo.features is not None])
    return torch.from_numpy(grids).permute(0, 3, 1, 2).float()


def in_half_precision() -> torch.autocast:
    """Halves the time on a processor that has bfloat16 instructions. Elsewhere it is off."""
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def mask_loss(
    logits: Tensor, batch: Sequence[Photo], edge_weight: float = 2.0, edge_cells: int = 3
) -> Tensor:
    """Cross-entropy that weights edges, plus soft IoU, as far as the truth is known."""
    size, around, marks = logits.shape[:1:-1], np.ones((edge_cells, edge_cells)), []
    for photo in batch:
        small = [
            cv2.resize(mark, size, interpolation=cv2.INTER_AREA)
            for mark in (photo.truth, photo.known)
        ]
        marks.append([*small, cv2.morphologyEx(small[0], cv2.MORPH_GRADIENT, around)])
    truth, known, edge = torch.from_numpy(np.array(marks)).permute(1, 0, 4, 2, 3) / 255
    entropy = (known * functional.softplus(logits) - truth * logits) * (1 + edge_weight * edge)
    confidence = logits.sigmoid()
    overlap = (confidence * truth).sum((0, 2, 3))
    union = (confidence * known + truth).sum((0, 2, 3)) - overlap
    slack = 0.015 * known[:, 0].numel()  # or a batch with no water would fear any trace of it
    return 3 * entropy.sum() / (known.sum() + 1) + (1 - (overlap + slack) / (union + slack)).mean()


def scores(results: Iterable[tuple[Tensor, Photo]]) -> str:
    """IoU per layer, of each photo's logits."""
    overlap, union = np.zeros((2, len(photos.LAYERS)))
    for logits, photo in results:
        confidence = logits[0].sigmoid().permute(1, 2, 0).numpy()
        found = cv2.resize(confidence, photo.rgb.shape[1::-1]) > 0.5
        truth, known = photo.truth > 127, photo.known > 127
        overlap += (found & truth & known).sum((0, 1))
        union += ((found | truth) & known).sum((0, 1))
    ious = zip(photos.LAYERS, 100 * overlap / np.maximum(union, 1), strict=True)
    return "IoU of " + ", ".join(f"{layer} {iou:.1f}" for layer, iou in ious)


def fit(
    network: nn.Module,
    loss_at: Callable[[int], Tensor],
    rate_of: Callable[[str], float],
    steps: int,
    checkpoint: Path,
    held_out: Callable[[Any], str],
    descent: float = 0.6,
    orthogonal: Container[str] = (),
) -> Any:
    """Returns the running average of the weights. `rate_of` gives a parameter's peak rate.

    The rate falls over the last `descent` of the steps. Muon moves the parameters named in
    `orthogonal`, and AdamW the rest.
    """
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    averaging = get_ema_multi_avg_fn(1 - 1 / (1 + min(steps / 30, 300)))
    average = AveragedModel(network, multi_avg_fn=averaging, use_buffers=True).eval()
    learning = {name: p for name, p in network.named_parameters() if p.requires_grad}

    def groups(by_muon: bool) -> list[dict[str, Any]]:
        by_rate: dict[float, list[Tensor]] = {}
        for name, parameter in learning.items():
            if (name in orthogonal) == by_muon:
                by_rate.setdefault(rate_of(name), []).append(parameter)
        return [{"params": parameters, "peak": rate} for rate, parameters in by_rate.items()]

    optimisers = {"optimiser": torch.optim.AdamW(groups(False), weight_decay=0.03, fused=True)}
    if orthogonal:
        optimisers["muon"] = Muon(groups(True))
    peaks = [group.pop("peak") for each in optimisers.values() for group in each.param_groups]
    parts: dict[str, Any] = {"network": network, "average": average, **optimisers}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    losses, started = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        # Flat, then down: until the descent begins, a run can be resumed with any other length.
        pace = min(step / 100, 1, 0.01 + (1 - step / steps) / descent)
        every_group = [group for each in optimisers.values() for group in each.param_groups]
        for group, peak in zip(every_group, peaks, strict=True):
            group["lr"] = peak * pace
        network.zero_grad()
        loss = loss_at(step)
        if loss.requires_grad:  # else `loss_at` has found the gradients itself
            loss.backward()
        for optimiser in optimisers.values():
            optimiser.step()
        average.update_parameters(network)
        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise SystemExit(f"The loss is not finite at step {step}. {checkpoint} is unharmed.")
        if step % 100 == 0 or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step, **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            minutes = (time.monotonic() - started) / 60
            print(f"step {step}, {minutes:.1f} min, loss {np.mean(losses[-100:]):.3f}", flush=True)
        if step % 1000 == 0 or step == steps:
            with torch.no_grad():
                print(f"held out: {held_out(average.module)}", flush=True)
    return average.module
