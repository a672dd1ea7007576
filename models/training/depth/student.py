"""The network of `fast`'s depth: that of its masks, with another last step."""

from pathlib import Path

from torch import Tensor, nn

from models.training import exported
from models.training.depth.upsampling import GuidedUpsampling
from models.training.student import Student

COLOUR_GAIN = 1.5


class DepthStudent(nn.Module):
    def __init__(self, masks: Path) -> None:
        """It starts from the masks' weights, which already know sky, people and poor cameras."""
        super().__init__()
        self.body = exported.restored(Student(), masks)
        features = self.body.logits.in_channels
        self.body.logits = nn.Identity()
        self.body.backbone.freeze_stem()
        self.upsampling = GuidedUpsampling(features, guides=3, reach=1)

    def forward(self, image: Tensor) -> Tensor:
        """Log depth and the sky's logit, at the input's size."""
        return self.upsampling(self.body(image), COLOUR_GAIN * image)
