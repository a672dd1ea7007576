"""The head of `precise`'s depth: DINOv2's patches say how far, and the picture says just where."""

from torch import Tensor, nn
from torch.nn import functional

from models.training import dinov2
from models.training.blocks import unit
from models.training.depth.upsampling import FACTOR, GuidedUpsampling

SPLIT = 3  # cells along a patch's side
DETAIL = FACTOR * SPLIT  # and pixels
PATCH_WIDTH, CELL_WIDTH, GUIDES = 128, 32, 6
COLOUR_GAIN = 1.5


class DepthHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.drop = nn.Dropout2d(0.05)
        self.reduce = unit(dinov2.FEATURES, PATCH_WIDTH, 1)
        self.near_context = unit(PATCH_WIDTH, PATCH_WIDTH, 3)
        self.far_context = unit(PATCH_WIDTH, PATCH_WIDTH, 3, dilation=2)
        self.split = nn.Sequential(
            unit(PATCH_WIDTH, SPLIT**2 * CELL_WIDTH, 1), nn.PixelShuffle(SPLIT)
        )
        self.fine = unit(3, 16, 4, 2)
        self.coarse = unit(16, CELL_WIDTH, 4, 2)
        self.mix = nn.Sequential(unit(CELL_WIDTH, CELL_WIDTH, 3), unit(CELL_WIDTH, CELL_WIDTH, 3))
        self.guide = nn.Sequential(nn.Conv2d(16, 4 * GUIDES, 1), nn.PixelShuffle(2))
        self.upsampling = GuidedUpsampling(CELL_WIDTH, GUIDES, reach=2)

    def forward(self, image: Tensor, features: Tensor) -> Tensor:
        """Log depth and the sky's logit."""
        size = [DETAIL * side for side in features.shape[2:]]
        image = functional.interpolate(image, size, mode="bilinear")
        fine = self.fine(image)
        patches = self.reduce(self.drop(features))
        patches = patches + self.near_context(patches)
        cells = self.split(patches + self.far_context(patches))
        cells = cells + self.mix(cells + self.coarse(fine))
        colour = functional.pad(COLOUR_GAIN * image, [0, 0, 0, 0, 0, GUIDES - 3])
        return self.upsampling(cells, colour + 0.3 * self.guide(fine))
