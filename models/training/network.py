"""The student: ResNet-18 cut after its third stage, and a thin top-down decoder."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "timm/resnet18.a1_in1k"
LAYERS = ("sky", "person")
# Channels inside the blocks of each stage: as published, and after pruning.
WIDE, SLIM = (64, 128, 256), (32, 80, 192)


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

    def load_imagenet(self) -> None:
        published = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
        self.load_state_dict({name: published[name] for name in self.state_dict()})

    def freeze_early_stages(self, layer1: bool) -> None:
        """Their features are generic, and their gradients are 40% of a step's time."""
        for stage in (self.conv1, self.bn1, self.layer1)[: 2 + layer1]:
            stage.eval().requires_grad_(False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        quarter = self.layer1(functional.max_pool2d(self.bn1(self.conv1(x)).relu_(), 3, 2, 1))
        eighth = self.layer2(quarter)
        return quarter, eighth, self.layer3(eighth)


def unit(inputs: int, outputs: int, size: int, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, 1, dilation * (size // 2), dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Merge(nn.Module):
    """Brings coarse features up to a finer stage and joins the two."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.from_coarse = unit(coarse, outputs, 1)
        self.from_fine = unit(fine, outputs, 1)
        self.mix = unit(outputs, outputs, 3)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        fine = self.from_fine(fine)
        raised = functional.interpolate(self.from_coarse(coarse), fine.shape[2:], mode="bilinear")
        return self.mix(raised + fine)


class Student(nn.Module):
    """ImageNet-normalised RGB in; one logit per layer out, at a quarter of the size."""

    def __init__(self, inner: tuple[int, int, int]) -> None:
        super().__init__()
        self.backbone = Backbone(inner)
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
        quarter, eighth, sixteenth = self.backbone(image)
        x = self.near_context(self.reduce(sixteenth) + self.whole_picture(sixteenth))
        x = x + self.far_context(x)
        return self.logits(self.to_quarter(self.to_eighth(x, eighth), quarter))


def averaged_student(checkpoint: Path) -> Student:
    """The running average of the weights in a checkpoint, wide or slim."""
    saved = torch.load(checkpoint)["average"]
    slim = len(saved["module.backbone.layer1.0.conv1.weight"]) == SLIM[0]
    network = Student(SLIM if slim else WIDE)
    network.load_state_dict({name: saved[f"module.{name}"] for name in network.state_dict()})
    return network.eval()
