"""What the depth networks minimise, and how they are scored."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.training.depth.sample import Sample
from models.training.fit import Batch
from models.training.store import Arrays

STEPS_PX = (1, 3, 9)  # over which differences in depth are compared
SKY_WEIGHT = 0.5
OUTLINE_STEP, STEEPEST_SLOPE = 0.06, 0.012  # in log depth, and in log depth a pixel
CENTRING_WEIGHT = 0.01  # nothing else holds the scale still
CLEARLY_APART, PAIRS = np.log(1.15), 20_000


def stacked(batch: Sequence[Sample]) -> Arrays:
    packed = [sample.packed() for sample in batch]
    return {name: np.stack([each[name] for each in packed]) for name in packed[0]}


def depth_loss(
    found: Tensor, batch: Batch, outline_weight: float, step_weight: float = 0.7
) -> Tensor:
    """The error of log depth at the best scale, that of its steps, and the sky's cross-entropy.

    Steps across a fully trusted outline count `outline_weight` times more.
    """
    marks = torch.stack([batch[name].float() for name in ("log_depth", "trust", "sky")], 1)
    marks = functional.interpolate(marks, found.shape[2:], mode="nearest-exact")
    truth, trust, sky = marks.unbind(1)
    log_depth, sky_logit = found.contiguous().unbind(1)
    sky = sky / 255
    trust = trust / 255 * (sky < 0.5)
    shares = trust / (trust.sum((1, 2), keepdim=True) + 1)
    error = log_depth - truth
    error = error - (error * shares).sum((1, 2), keepdim=True)
    loss = (error.abs() * trust).mean()
    for step in STEPS_PX:
        # Long steps overlap, so a sparser grid of them says as much.
        sparse, weight = error[:, ::step, ::step], trust[:, ::step, ::step]
        for axis in (1, 2):
            length = weight.shape[axis] - 1
            both = torch.minimum(weight.narrow(axis, 0, length), weight.narrow(axis, 1, length))
            rise = truth[:, ::step, ::step].diff(dim=axis).abs()
            outline = (rise > OUTLINE_STEP + STEEPEST_SLOPE * step) & (both == 1)
            counts = both + outline_weight * outline
            loss = loss + step_weight * (sparse.diff(dim=axis).abs() * counts).mean()
    loss = loss + CENTRING_WEIGHT * (log_depth * shares).sum((1, 2)).square().mean()
    return loss + SKY_WEIGHT * functional.binary_cross_entropy_with_logits(sky_logit, sky)


def order_error(results: Iterable[tuple[Tensor, Sample]]) -> str:
    """Of pixel pairs that are clearly apart, the share that is the wrong way round."""
    rng, errors = np.random.default_rng(0), []
    for found, sample in results:
        known = sample.trust > 0
        log_depth = cv2.resize(found[0, 0].cpu().numpy(), known.shape[::-1])[known]
        first, second = rng.integers(len(log_depth), size=(2, PAIRS))
        truth = sample.log_depth[known]
        apart = truth[first] - truth[second]
        wrong = (log_depth[first] - log_depth[second]) * apart < 0
        errors.append(wrong[np.abs(apart) > CLEARLY_APART].mean())
    return f"order error {100 * np.mean(errors):.2f}%"
