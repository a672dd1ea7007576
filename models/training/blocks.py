"""Parts that both networks are made of."""

import copy
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

WEIGHT_STEPS = 64  # on each side of zero, in seven bits


def unit(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * ((size - 1) // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False),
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
        raised = functional.interpolate(self.from_coarse(coarse), fine.shape[2:], mode="bilinear")
        return self.mix(raised + self.from_fine(fine))


def round_frozen(network: nn.Module) -> None:
    """Rounds the kernels that do not learn as exporting will, so the rest learn to allow for it."""
    for part in network.modules():
        if isinstance(part, nn.Conv2d) and not part.weight.requires_grad:
            step = part.weight.abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-20) / WEIGHT_STEPS
            part.weight.copy_((part.weight / step).round() * step)


def fused(network: nn.Module) -> nn.Module:
    """A copy with each normalisation folded into the convolution before it."""
    network = copy.deepcopy(network).eval()
    for parent in list(network.modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, first, fuse_conv_bn_eval(conv, norm))
                setattr(parent, second, nn.Identity())
    return network
