"""Trains the student. Run it again with the same arguments to resume."""

import argparse
import math
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.training import photos
from models.training.network import WIDE, Student, averaged_student
from models.training.prune import pruned

BATCH = 16
CROP_SIZES = ((144, 144), (176, 128), (128, 176))
# Whole pictures at the end teach the pooling branch what it will meet in use.
FINAL_SIZES = ((192, 192), (224, 160), (160, 224))
PEAK_RATES = (7e-4, 3e-3)  # backbone, decoder


def batch(crops: photos.Crops, step: int, steps: int) -> tuple[Tensor, Tensor, Tensor]:
    rng = np.random.default_rng([steps, step])
    size = (FINAL_SIZES if step > 0.88 * steps else CROP_SIZES)[step % 3]
    drawn = [crops.draw(rng, size) for _ in range(BATCH)]
    truth, known = zip(*(photos.targets(crop.labels[::2, ::2]) for crop in drawn), strict=True)
    images = torch.from_numpy(np.stack([photos.normalised(crop.rgb) for crop in drawn]))
    return (
        images.contiguous(memory_format=torch.channels_last),
        torch.from_numpy(np.stack(truth)).float(),
        torch.from_numpy(np.stack(known)).float(),
    )


def masked_loss(logits: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy plus soft IoU, over the pixels whose label speaks of each layer."""
    # The labels are every second pixel, so sample the logits at those same pixels.
    logits = functional.interpolate(logits.contiguous(), scale_factor=4, mode="bilinear")
    logits = logits[..., ::2, ::2]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, known, reduction="sum")
    confidence = logits.sigmoid() * known
    overlap = (confidence * truth).sum((0, 2, 3))
    union = (confidence + truth).sum((0, 2, 3)) - overlap
    return 2 * entropy / known.sum() + (1 - (overlap + 50) / (union + 50)).mean()


@torch.no_grad()
def held_out_iou(network: torch.nn.Module, held_out: list[photos.Photo]) -> np.ndarray:
    overlap, union = np.zeros(2), np.zeros(2)
    for photo in held_out:
        image = torch.from_numpy(photos.normalised(photos.at_input_size(photo.rgb)))
        logits = functional.interpolate(network(image[None]), photo.labels.shape, mode="bilinear")
        found = logits[0].numpy() > 0
        truth, known = photos.targets(photo.labels)
        overlap += (found & truth & known).sum((1, 2))
        union += ((found | truth) & known).sum((1, 2))
    return np.round(100 * overlap / union, 1)


def train(stills: Path, checkpoint: Path, steps: int, start_from: Path | None) -> None:
    torch.manual_seed(0)
    names, held_out_names = photos.split(stills)
    crops = photos.Crops(stills, names)
    held_out = [photos.read(stills, name) for name in held_out_names]
    if start_from:
        images = torch.cat([batch(crops, 3 * step, steps)[0] for step in range(8)])
        network = pruned(averaged_student(start_from), images)
    else:
        network = Student(WIDE)
        network.backbone.load_imagenet()
    network.backbone.freeze_early_stages(layer1=not start_from)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    average.eval()
    learning = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
    groups = [
        {"params": [p for name, p in learning if name.startswith("backbone") == in_backbone]}
        for in_backbone in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])  # type: ignore[attr-defined]

    losses, started = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        pace = min(step / 100, 1) * (0.51 + 0.49 * math.cos(math.pi * step / steps))
        for group, peak in zip(optimiser.param_groups, PEAK_RATES, strict=True):
            group["lr"] = peak * pace
        images, truth, known = batch(crops, step, steps)
        loss = masked_loss(network(images), truth, known)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        average.update_parameters(network)
        losses.append(loss.item())
        if step % 100 == 0 or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}  # type: ignore[attr-defined]
            torch.save({"step": step, **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            minutes = (time.monotonic() - started) / 60
            print(f"step {step}, {minutes:.1f} min, loss {np.mean(losses[-100:]):.3f}", flush=True)
        if step % 600 == 0 or step == steps:
            print(f"held-out IoU, sky and person: {held_out_iou(average, held_out)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path, help="folder with train.txt and the photos it names")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=3600)
    parser.add_argument("--start-from", type=Path, help="a checkpoint; a wide one is pruned first")
    train(**vars(parser.parse_args()))
