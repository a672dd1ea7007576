"""EfficientNet-Lite0 without its classifier. Attribute names are those of the published weights.

It has only convolutions and clipped activations, so it loses little in whole numbers.
"""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, channels_last, nn
from torch.nn.functional import conv2d, relu6

from models.training.hardware import HAS_GPU

PUBLISHED = "timm/efficientnet_lite0.ra_in1k"
STEM, FIRST, EXPANSION = 32, 16, 6
# Each later stage's channels, kernel size, stride and blocks.
STAGES = (
    (24, 3, 2, 2),
    (40, 5, 2, 2),
    (80, 3, 2, 3),
    (112, 5, 1, 3),
    (192, 5, 2, 4),
    (320, 3, 1, 1),
)
TAPS = (1, 2, 4, 6)  # the stages that end at 1/4, 1/8, 1/16 and 1/32 of the input's size
WIDTHS = tuple(STAGES[tap - 1][0] for tap in TAPS)


class Depthwise(nn.Conv2d):
    def __init__(self, channels: int, size: int, stride: int) -> None:
        super().__init__(channels, channels, size, stride, size // 2, groups=channels, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.is_cpu and self.stride != (1, 1):  # its own gradient is far slower
            every = conv2d(x, self.weight, self.bias, 1, self.padding, 1, self.groups)
            return every[..., ::2, ::2].contiguous(memory_format=channels_last)
        return super().forward(x)


class Separable(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv_dw = Depthwise(inputs, 3, 1)
        self.bn1 = nn.BatchNorm2d(inputs)
        self.conv_pw = nn.Conv2d(inputs, outputs, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.bn2(self.conv_pw(relu6(self.bn1(self.conv_dw(x)))))


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, size: int, stride: int) -> None:
        super().__init__()
        inner, self.adds = EXPANSION * inputs, inputs == outputs
        self.conv_pw = nn.Conv2d(inputs, inner, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(inner)
        self.conv_dw = Depthwise(inner, size, stride)
        self.bn2 = nn.BatchNorm2d(inner)
        self.conv_pwl = nn.Conv2d(inner, outputs, 1, bias=False)
        self.bn3 = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        wide = relu6(self.bn2(self.conv_dw(relu6(self.bn1(self.conv_pw(x))))))
        narrow = self.bn3(self.conv_pwl(wide))
        return x + narrow if self.adds else narrow


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv_stem = nn.Conv2d(3, STEM, 3, 2, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(STEM)
        self.blocks = nn.ModuleList([nn.Sequential(Separable(STEM, FIRST))])
        inputs = FIRST
        for outputs, size, stride, count in STAGES:
            rest = (InvertedResidual(outputs, outputs, size, 1) for _ in range(count - 1))
            self.blocks.append(
                nn.Sequential(InvertedResidual(inputs, outputs, size, stride), *rest)
            )
            inputs = outputs

    def load_imagenet(self) -> None:
        published = load_file(hf_hub_download(PUBLISHED, "model.safetensors"))
        self.load_state_dict({name: published[name] for name in self.state_dict()})

    def freeze_generic_parts(self) -> None:
        """Freezes the first stages, which rounding hurts most, and on a CPU the slow kernels."""
        for part in (self.conv_stem, self.bn1, *self.blocks[:2]):
            part.eval().requires_grad_(False)
        for part in self.modules():
            if isinstance(part, Depthwise) and not HAS_GPU:
                part.requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        x, found = relu6(self.bn1(self.conv_stem(image))), []
        for stage in self.blocks:
            found.append(x := stage(x))
        return [found[tap] for tap in TAPS]
