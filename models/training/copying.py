"""Distillation: a student learns to give DINOv2's features, for the very crop that it sees."""

from torch import Tensor, nn
from torch.nn import functional

from models.training import dinov2, transformer
from models.training.hardware import in_half_precision
from models.training.student import CONTEXT


class Copier(nn.Module):
    """It is used in training alone, and only on a GPU: the teacher costs four students."""

    def __init__(self) -> None:
        super().__init__()
        self.guess = nn.Sequential(
            nn.Conv2d(CONTEXT, 512, 1), nn.GELU(), nn.Conv2d(512, dinov2.WIDTH, 1)
        )

    def forward(self, images: Tensor, context: Tensor) -> Tensor:
        """The loss. The teacher gets one patch for each cell of the context."""
        size = [dinov2.PATCH * side for side in context.shape[2:]]
        seen = functional.interpolate(images, size, mode="bilinear")
        taught = transformer.features(seen)[:, -dinov2.WIDTH :]
        taught = taught - taught.mean((0, 2, 3), keepdim=True)
        with in_half_precision():
            guessed = self.guess(context)
        return 1 - functional.cosine_similarity(guessed.float(), taught).mean()
