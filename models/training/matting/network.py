"""The matting network: a U-Net on the first stages of EfficientNet-Lite0."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.blocks import Merge, unit
from models.training.efficientnet import FIRST, STEM, WIDTHS, Backbone
from models.training.photos import MEAN, STD

STAGES_TO_SIXTEENTH = 5
CELL_PX = 8
COLOUR_WINDOW_CELLS = 9
GUIDES = 10  # colour, the coarse mask, and the colour's difference from each side's
COARSE_GAIN = 3.0  # of the logit that the network starts from
OVERSHOOT = 0.02  # lets a sigmoid reach 0 and 1


class MattingNetwork(nn.Module):
    """Takes RGB and a coarse mask, from 0 to 1, and gives alpha. Sides are multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        quarter, eighth, sixteenth, _ = WIDTHS
        self.backbone = Backbone()
        self.from_guides = nn.Conv2d(GUIDES, STEM, 3, 2, 1)
        self.coarse_to_eighth = nn.Conv2d(1, eighth, 3, padding=1)
        self.context = nn.Sequential(unit(sixteenth, 96, 3), unit(96, 96, 3, dilation=2))
        self.to_eighth = Merge(96, eighth, 64)
        self.to_quarter = Merge(64, quarter, 48)
        self.to_half = Merge(48, STEM + FIRST, 32)
        self.raise_half = unit(32, 16, 1)
        self.from_pixels = unit(GUIDES, 16, 1)
        self.mix = unit(16, 16, 3)
        self.logits = nn.Conv2d(16, 1, 3, padding=1)
        self.mean = nn.Buffer(torch.from_numpy(MEAN / 255).view(1, 3, 1, 1), persistent=False)
        self.spread = nn.Buffer(torch.from_numpy(STD / 255).view(1, 3, 1, 1), persistent=False)
        for added in (self.from_guides, self.coarse_to_eighth):
            nn.init.normal_(added.weight, std=0.01)

    def drop_last_stages(self) -> "MattingNetwork":
        """Removes what lies beyond a sixteenth of the input's size, once the weights are loaded."""
        del self.backbone.blocks[STAGES_TO_SIXTEENTH:]
        return self

    def forward(self, rgb: Tensor, coarse: Tensor) -> Tensor:
        return alpha_of(self.logit(rgb, coarse))

    def logit(self, rgb: Tensor, coarse: Tensor) -> Tensor:
        image = (rgb - self.mean) / self.spread
        signed = 2 * coarse - 1
        from_sides = [image - _colour_nearby(image, side) for side in (coarse, 1 - coarse)]
        guides = torch.cat([image, signed, *from_sides], 1)
        stages = self.backbone.blocks
        stem = self.backbone.bn1(self.backbone.conv_stem(image)) + self.from_guides(guides)
        stem = functional.relu6(stem)
        half = stages[0](stem)
        quarter = stages[1](half)
        eighth = stages[2](quarter) + self.coarse_to_eighth(functional.avg_pool2d(signed, 8))
        x = self.context(stages[4](stages[3](eighth)))
        x = self.to_quarter(self.to_eighth(x, eighth), quarter)
        x = self.raise_half(self.to_half(x, torch.cat([stem, half], 1)))
        x = functional.interpolate(x, scale_factor=2, mode="bilinear") + self.from_pixels(guides)
        return self.logits(self.mix(x)).float() + COARSE_GAIN * signed


def alpha_of(logit: Tensor) -> Tensor:
    return ((1 + 2 * OVERSHOOT) * logit.sigmoid() - OVERSHOOT).clamp(0, 1)


def _colour_nearby(image: Tensor, side: Tensor) -> Tensor:
    """The mean colour of one side of the mask around each pixel. It is zero far from that side."""
    weight = side * side
    weight = weight * weight
    cells = functional.avg_pool2d(torch.cat([image * weight, weight], 1), CELL_PX)
    around = functional.avg_pool2d(cells, COLOUR_WINDOW_CELLS, 1, COLOUR_WINDOW_CELLS // 2)
    near = functional.avg_pool2d(cells, 3, 1, 1)
    total, share = (around + 0.5 * near).split([3, 1], 1)
    return functional.interpolate(total / (share + 1e-3), scale_factor=CELL_PX, mode="bilinear")
