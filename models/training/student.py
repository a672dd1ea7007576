"""The network of `fast`: most of a narrowed ResNet-18, and a thin top-down decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.blocks import Merge, unit
from models.training.photos import LAYERS

# Channels inside the blocks of each stage: as published, and after pruning.
WIDE, SLIM = (64, 128, 256), (32, 80, 192)
TAUGHT = 64  # features that it learns to copy from the teacher


class Residual(nn.Module):
    """ResNet's basic block. Attribute names are those of the published weights."""

    def __init__(self, inputs: int, inner: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, inner, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(inner)
        self.conv2 = nn.Conv2d(inner, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
            )

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        return torch.relu_(change + self.downsample(x))


class Backbone(nn.Module):
    """Features at 1/4, 1/8 and 1/16 of the input's size."""

    def __init__(self, inner: tuple[int, int, int]) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(Residual(64, inner[0], 64), Residual(64, inner[0], 64))
        self.layer2 = nn.Sequential(Residual(64, inner[1], 128), Residual(128, inner[1], 128))
        self.layer3 = nn.Sequential(Residual(128, inner[2], 256), Residual(256, inner[2], 256))

    def freeze_stem(self) -> None:
        """Its features are generic, and its gradients are slow."""
        for part in (self.conv1, self.bn1):
            part.eval().requires_grad_(False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        quarter = self.layer1(functional.max_pool2d(self.bn1(self.conv1(x)).relu_(), 3, 2, 1))
        eighth = self.layer2(quarter)
        return quarter, eighth, self.layer3(eighth)


class Student(nn.Module):
    """ImageNet-normalised RGB in; one logit per layer out, at a quarter of the size."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(SLIM)
        self.reduce = unit(256, 128, 1)
        self.whole_picture = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(256, 128, 1), nn.ReLU()
        )
        self.near_context = unit(128, 128, 3)
        self.far_context = unit(128, 128, 3, dilation=2)
        self.to_eighth = Merge(128, 128, 64)
        self.to_quarter = Merge(64, 64, 32)
        self.logits = nn.Conv2d(32, len(LAYERS), 1)

    def forward(self, image: Tensor) -> Tensor:
        return self.with_context(image)[0]

    def with_context(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the features at 1/16 of the size that they were decoded from."""
        quarter, eighth, sixteenth = self.backbone(image)
        near = self.near_context(self.reduce(sixteenth) + self.whole_picture(sixteenth))
        context = near + self.far_context(near)
        return self.logits(self.to_quarter(self.to_eighth(context, eighth), quarter)), context
