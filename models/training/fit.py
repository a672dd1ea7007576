"""The training loop that all the networks share. Started again, it resumes."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import AdamW
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.training import photos
from models.training.blocks import round_frozen
from models.training.hardware import DEVICE, made_ahead
from models.training.soap import Soap
from models.training.store import Arrays

Batch = dict[str, Tensor]
WARM_UP_STEPS = 100
AVERAGE_EVERY, AVERAGED_SHARE, MOST_AVERAGED = 4, 1 / 30, 300  # steps
SAVE_EVERY_S = 30
WARM_BACKBONE_SHARE, WARM_DECODER_SHARE = 1.6e-3, 8e-3


@dataclass(frozen=True)
class Length:
    """Of a run: so many minutes if they are given, or else so many steps."""

    steps: int | None = None
    minutes: float | None = None

    def or_steps(self, steps: int) -> "Length":
        return Length(self.steps or steps, self.minutes)

    def part(self, share: float) -> "Length":
        return Length(
            self.steps and round(share * self.steps), self.minutes and share * self.minutes
        )

    def progress(self, step: int, spent_s: float) -> float:
        return spent_s / 60 / self.minutes if self.minutes else step / (self.steps or 1)


def normalised(rgb: np.ndarray | Tensor) -> Tensor:
    """A batch of pictures, as the networks take it."""
    mean, spread = _statistics()
    return ((torch.as_tensor(rgb).to(DEVICE) - mean) / spread).permute(0, 3, 1, 2)


@cache
def _statistics() -> Tensor:
    return torch.from_numpy(np.stack([photos.MEAN, photos.STD])).to(DEVICE)


def warm_rates(network: nn.Module) -> dict[str, float]:
    """Gives each parameter of a shipped network a rate that is a share of its own size.

    Folding the normalisations leaves some layers' weights a hundred times those of others.
    """
    rates = {}
    for name, parameter in network.named_parameters():
        is_gentle = "backbone." in name or "logits." in name or parameter.ndim == 1
        share = WARM_BACKBONE_SHARE if is_gentle else WARM_DECODER_SHARE
        rates[name] = share * parameter.square().mean().sqrt().item()
    return rates


def fit(
    network: nn.Module,
    draw: Callable[[np.random.Generator, float], Arrays],
    loss_of: Callable[[Batch, float], Tensor],
    rate_of: Callable[[str], float],
    length: Length,
    checkpoint: Path,
    held_out: Callable[[Any], str],
    descent: float = 0.6,
    with_soap: bool = False,
) -> Any:
    """Returns the running average of the weights. `rate_of` gives a parameter's peak rate.

    `draw` makes a batch in a worker. It and `loss_of` are told the progress, from 0 to 1.
    The rate falls over the last `descent` of the run.
    """
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    torch.backends.cudnn.benchmark = True  # from here on, batches have few shapes
    average = AveragedModel(network, use_buffers=True).eval()
    by_rate: dict[float, list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        by_rate.setdefault(rate_of(name), []).append(parameter)
    groups = [{"params": parameters} for parameters in by_rate.values()]
    optimiser = Soap(groups) if with_soap else AdamW(groups, weight_decay=0.03, fused=True)
    parts: dict[str, Any] = {"network": network, "average": average, "optimiser": optimiser}
    step, spent_s = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE)
        step, spent_s = saved["step"], saved["spent_s"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    round_frozen(network)
    started_s = time.monotonic() - spent_s
    losses: list[Tensor] = []

    def moments(first: int) -> Iterator[tuple[int, float]]:
        every = (
            (n, length.progress(n, time.monotonic() - started_s)) for n in itertools.count(first)
        )
        return itertools.takewhile(lambda moment: moment[1] <= 1, every)

    def batch_at(moment: tuple[int, float]) -> tuple[int, float, Batch]:
        arrays = draw(np.random.default_rng([moment[0], *checkpoint.stem.encode()]), moment[1])
        return *moment, {name: torch.from_numpy(array) for name, array in arrays.items()}

    def save() -> None:
        loss = torch.stack(losses).mean()
        if not loss.isfinite():
            raise SystemExit(f"The loss is not finite by step {step}. {checkpoint} is unharmed.")
        state = {name: part.state_dict() for name, part in parts.items()}
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        now_s = time.monotonic() - started_s
        torch.save({"step": step, "spent_s": now_s, **state}, checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        print(f"{checkpoint.stem}: step {step}, {now_s / 60:.1f} min, loss {loss:.3f}", flush=True)
        losses.clear()

    batches = made_ahead(batch_at, moments(step + 1), for_device=True)
    for step, progress, batch in batches:
        # Flat, then down: until the descent begins, a run can be resumed with any other length.
        pace = min(step / WARM_UP_STEPS, 1, 0.01 + (1 - progress) / descent)
        for group, peak in zip(optimiser.param_groups, by_rate, strict=True):
            group["lr"] = peak * pace
        optimiser.zero_grad()
        loss = loss_of({k: v.to(DEVICE, non_blocking=True) for k, v in batch.items()}, progress)
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
        if step % AVERAGE_EVERY == 0:
            span = min(AVERAGED_SHARE * step, MOST_AVERAGED) / AVERAGE_EVERY
            average.multi_avg_fn = get_ema_multi_avg_fn(span / (1 + span))
            average.update_parameters(network)
        if time.monotonic() - started_s > spent_s + SAVE_EVERY_S:
            save()
            spent_s = time.monotonic() - started_s
    if losses:
        save()
    torch.backends.cudnn.benchmark = False
    with torch.no_grad():
        print(f"held out: {held_out(average.module)}", flush=True)
    return average.module
