"""The network of `fast`: EfficientNet-Lite0, and a thin top-down decoder."""

from torch import Tensor, nn
from torch.nn import functional

from models.training.blocks import Merge, unit
from models.training.efficientnet import WIDTHS, Backbone
from models.training.photos import LAYERS

CONTEXT, DETAIL = 128, 32  # the decoder's channels at 1/16 and at 1/4 of the input's size


class Body(nn.Module):
    """ImageNet-normalised RGB in; the detail out, and the context that it was decoded from."""

    def __init__(self) -> None:
        super().__init__()
        quarter, eighth, sixteenth, last = WIDTHS
        self.backbone = Backbone()
        self.reduce = unit(last, CONTEXT, 1)
        self.whole_picture = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(last, CONTEXT, 1), nn.ReLU()
        )
        self.mix = unit(CONTEXT, CONTEXT, 3)
        self.to_sixteenth = Merge(CONTEXT, sixteenth, CONTEXT)
        self.to_eighth = Merge(CONTEXT, eighth, 64)
        self.to_quarter = Merge(64, quarter, DETAIL)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        quarter, eighth, sixteenth, last = self.backbone(image)
        context = self.mix(self.reduce(last) + self.whole_picture(last))
        context = self.to_sixteenth(context, sixteenth)
        return self.to_quarter(self.to_eighth(context, eighth), quarter), context


class Student(nn.Module):
    """One logit per layer, at half the input's size."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body()
        self.logits = nn.Conv2d(DETAIL, 2**2 * len(LAYERS), 3, padding=1)

    def forward(self, image: Tensor) -> Tensor:
        return self.with_context(image)[0]

    def with_context(self, image: Tensor) -> tuple[Tensor, Tensor]:
        detail, context = self.body(image)
        return functional.pixel_shuffle(self.logits(detail), 2), context
