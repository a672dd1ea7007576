"""The network of `fast`: a narrowed ResNet-18, and a thin top-down decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.blocks import Merge, raised, unit
from models.training.photos import LAYERS

# Channels of the stem, and inside the blocks of each stage: as published, and after pruning.
Widths = tuple[int, int, int, int, int]
WIDE, SLIM = (64, 64, 128, 256, 512), (32, 32, 80, 192, 160)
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
    """Features at 1/2, 1/4, 1/8, 1/16 and 1/32 of the input's size."""

    def __init__(self, widths: Widths) -> None:
        super().__init__()
        stem, first, second, third, fourth = widths
        self.conv1 = nn.Conv2d(3, stem, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(stem)
        self.widen = nn.Conv2d(stem, 64, 1) if stem < 64 else nn.Identity()
        self.layer1 = nn.Sequential(Residual(64, first, 64))
        self.layer2 = nn.Sequential(Residual(64, second, 128), Residual(128, second, 128))
        self.layer3 = nn.Sequential(Residual(128, third, 256), Residual(256, third, 256))
        self.layer4 = nn.Sequential(Residual(256, fourth, 512))

    def freeze_stem(self) -> None:
        """Its features are generic, and its gradients are slow."""
        for part in (self.conv1, self.bn1):
            part.eval().requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        stages = [self.bn1(self.conv1(image)).relu_()]
        x = self.widen(functional.max_pool2d(stages[0], 3, 2, 1)).relu_()
        for layer in (self.layer1, self.layer2, self.layer3, self.layer4):
            stages.append(x := layer(x))
        return stages


class Student(nn.Module):
    """ImageNet-normalised RGB in; one logit per layer out, at half the size."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(SLIM)
        self.reduce = unit(256, 128, 1)
        self.far_context = unit(512, 128, 1)
        self.whole_picture = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(256, 128, 1), nn.ReLU()
        )
        self.near_context = unit(128, 128, 3)
        self.to_eighth = Merge(128, 128, 64)
        self.detail = unit(SLIM[0], 32, 2, 2)
        self.to_quarter = Merge(64, 64, 32)
        self.logits = nn.Conv2d(32, 4 * len(LAYERS), 3, padding=1)

    def forward(self, image: Tensor) -> Tensor:
        return self.with_context(image)[0]

    def with_context(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the features at 1/16 of the size that they were decoded from."""
        half, quarter, eighth, sixteenth, last = self.backbone(image)
        far = raised(self.far_context(last), sixteenth) + self.whole_picture(sixteenth)
        context = self.near_context(self.reduce(sixteenth) + far)
        x = self.to_quarter(self.to_eighth(context, eighth), quarter, self.detail(half))
        return functional.pixel_shuffle(self.logits(x), 2), context
