"""The network of `fast`'s depth: that of its masks, with another last step."""

from torch import Tensor, nn

from models.training.depth.upsampling import GuidedUpsampling
from models.training.student import DETAIL, Body

COLOUR_GAIN = 1.5


class DepthStudent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = Body()
        self.upsampling = GuidedUpsampling(DETAIL, guides=3, reach=1)

    def forward(self, image: Tensor) -> Tensor:
        """Log depth and the sky's logit, at the input's size."""
        detail, _ = self.body(image)
        return self.upsampled(detail, image)

    def upsampled(self, detail: Tensor, image: Tensor) -> Tensor:
        return self.upsampling(detail, COLOUR_GAIN * image)
