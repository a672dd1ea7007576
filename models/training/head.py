"""The head of `precise`: DINOv2's patches say what is there, and the picture says just where."""

from torch import Tensor, nn
from torch.nn import functional

from models.training import dinov2
from models.training.blocks import Merge, unit
from models.training.photos import LAYERS

SPLIT = 3  # coarse cells along a patch's side
DETAIL = 4 * SPLIT  # and logits


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.drop = nn.Dropout2d(0.1)
        self.reduce = unit(dinov2.FEATURES, 128, 1)
        self.context = unit(128, 128, 3)
        self.split = nn.Sequential(unit(128, SPLIT**2 * 48, 1), nn.PixelShuffle(SPLIT))
        self.fine = unit(3, 16, 3)
        self.middle = nn.Sequential(unit(16, 32, 3, 2), unit(32, 32, 3))
        self.coarse = unit(32, 48, 3, 2)
        self.mix = unit(48, 64, 3)
        self.to_middle = Merge(64, 32, 32)
        self.to_fine = Merge(32, 16, 16)
        self.logits = nn.Conv2d(16, len(LAYERS), 1)

    def forward(self, image: Tensor, features: Tensor) -> Tensor:
        size = [DETAIL * side for side in features.shape[2:]]
        fine = self.fine(functional.interpolate(image, size, mode="bilinear"))
        middle = self.middle(fine)
        patches = self.reduce(self.drop(features))
        coarse = self.mix(self.split(patches + self.context(patches)) + self.coarse(middle))
        return self.logits(self.to_fine(self.to_middle(coarse, middle), fine))
