"""Coarse masks to learn from: the truth spoilt as networks spoil it, and `precise`'s own."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training import dinov2, teaching
from models.training.fit import normalised
from models.training.hardware import HAS_GPU
from models.training.matting import filters
from models.training.matting.composites import Composite
from models.training.matting.filters import blurred, chance, log_uniform, smooth_noise, uniform
from models.training.matting.real import Subject

TEACHER_PATCHES = (7, 9, 11, 13)  # along a side: `precise` sees a frame at a part of its size
TEACHER_SHARE = 0.6
LEAK_SHARE = 0.3
WORST_TEACHER_ERROR = 0.07  # beyond this it has missed the subject, which no matting can mend


@torch.no_grad()
def coarse_masks(composite: Composite, teacher: nn.Module) -> Tensor:
    if not HAS_GPU:  # The teacher would cost more than the training itself.
        return _spoilt(composite)
    patches = TEACHER_PATCHES[int(torch.randint(len(TEACHER_PATCHES), ()))]
    small = functional.interpolate(
        composite.rgb, (patches * dinov2.PATCH,) * 2, mode="bilinear", antialias=True
    )
    found = teaching.found_by(teacher, normalised(255 * small.permute(0, 2, 3, 1))).sigmoid()
    found = functional.interpolate(found, composite.alpha.shape[2:], mode="bilinear")
    taught = found[:, 1:2].where(composite.subject == Subject.PERSON, 1 - found[:, :1])
    is_near = (taught - composite.alpha).abs().mean((1, 2, 3), keepdim=True) < WORST_TEACHER_ERROR
    usable = is_near & (composite.subject != Subject.THING) & chance(len(taught), TEACHER_SHARE)
    return taught.where(usable, _spoilt(composite))


def _spoilt(composite: Composite) -> Tensor:
    """Loses thin parts and gaps, moves the outline, and lets it follow some wrong edges."""
    alpha = composite.alpha
    count, _, size, _ = alpha.shape
    error_px = log_uniform(count, 0.8, 5)
    wobble = smooth_noise(alpha, 38, 2) + 0.6 * smooth_noise(alpha, 14, 2)
    shift = wobble * error_px * uniform(count, 0.1, 0.7) * 2 / size
    mask = filters.warped(alpha, filters.plain_grid(alpha) + shift.permute(0, 2, 3, 1))
    mask = mask.maximum(_leak(composite) * chance(count, LEAK_SHARE))
    closed = (
        blurred((blurred(mask, 1.5 * error_px) > 0.12).float(), 1.5 * error_px) > 0.88
    ).float()
    mask = mask.maximum(closed * chance(count, 0.2))
    soft = blurred(mask, error_px)
    logit = torch.logit(soft, eps=1e-3)
    logit = logit + uniform(count, 0, 0.9) * smooth_noise(alpha, 25) + uniform(count, -0.4, 0.5)
    # A scrap is a patch of one colour beside the outline, which is given to the wrong side.
    seed = functional.interpolate(composite.rgb[..., 25::50, 25::50], (size, size), mode="nearest")
    alike = (-(composite.rgb - seed).square().sum(1, keepdim=True) / 0.03).exp()
    patch = smooth_noise(alpha, 32)
    patch = patch.sign() * (patch.abs() - 0.9).clamp(0, 0.5) * 2
    wide = blurred(mask, 2.5 * error_px)
    scraps = blurred(alike, 0.5 * error_px) * patch * (4 * wide * (1 - wide)).clamp(min=0).sqrt()
    logit = logit + 11 * scraps * chance(count, 0.4)
    steep = (logit * log_uniform(count, 0.8, 6)).sigmoid()
    # The network's own output at a smaller size is a coarse mask too.
    enlarged = blurred(alpha, uniform(count, 0.8, 2.2))
    return enlarged.where(chance(count, 0.07), blurred(steep, uniform(count, 0.5, 1.6))).clamp(0, 1)


def _leak(composite: Composite) -> Tensor:
    """Gives scenery beside the subject that has its colour, into which a network's mask spills."""
    alpha = composite.alpha
    count = len(alpha)
    weighted = torch.cat([composite.rgb * alpha, alpha], 1)
    total, share = blurred(weighted, uniform(count, 4, 7)).split([3, 1], 1)
    apart = (composite.rgb - total / (share + 1e-4)).square().sum(1, keepdim=True)
    alike = blurred((apart < log_uniform(count, 0.03, 0.12)).float(), uniform(count, 1, 2))
    reach = (share * (2.5 * smooth_noise(alpha, 40)).exp() > 0.25) & (share > 0.02)
    return (4 * alike - 1.5).clamp(0, 1) * reach
