"""A small U-Net from a student's cues to the logits of its mask, at stride 2."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.blocks import unit

FINE_CUES, COARSE_CUES = 10, 4
WIDE, NARROW = 32, 16


class Fusion(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_fine = nn.Conv2d(FINE_CUES, WIDE, 2, 2)
        self.from_coarse = nn.Conv2d(COARSE_CUES, WIDE, 1)
        self.quarter = unit(WIDE, NARROW, 3)
        self.eighth = nn.Sequential(unit(NARROW, WIDE, 3, 2), unit(WIDE, WIDE, 3))
        self.sixteenth = nn.Sequential(
            unit(WIDE, WIDE, 3, 2), unit(WIDE, WIDE, 3, dilation=2), unit(WIDE, WIDE, 3)
        )
        self.whole_picture = nn.Conv2d(WIDE, WIDE, 1)
        self.to_eighth = unit(WIDE, NARROW, 3)
        self.to_quarter = unit(NARROW, WIDE, 3)
        self.mix = unit(2 * WIDE, WIDE, 1)
        self.logits = nn.Conv2d(WIDE, 2**2, 3, padding=1)

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        stem = functional.relu(self.from_fine(fine) + self.from_coarse(coarse))
        quarter = self.quarter(stem)
        eighth = self.eighth(quarter)
        context = self.sixteenth(eighth)
        context = context + self.whole_picture(context.mean((2, 3), keepdim=True))
        context = self.to_eighth(eighth + _doubled(context))
        context = self.to_quarter(quarter + _doubled(context))
        mixed = self.mix(torch.cat([stem, context], 1))
        return 2 * functional.pixel_shuffle(self.logits(mixed), 2)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")
