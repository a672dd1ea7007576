"""The last step of both depth networks, which puts depth's edges where the picture has its own."""

import torch
from torch import Tensor, nn
from torch.nn import functional

FACTOR = 4  # pixels along a cell's side
BORDER_PX = 2  # many label maps leave their border open, so the sky is not learnt there
SKY_SHARPNESS = 3.0  # a doubtful sky would otherwise be a slope from the land to infinity


class GuidedUpsampling(nn.Module):
    """Each pixel takes its log depth and sky logit from those cells nearby that look like it.

    This is joint bilateral upsampling (Kopf et al., 2007), with a learnt likeness.
    """

    def __init__(self, features: int, guides: int, reach: int) -> None:
        super().__init__()
        self.guides, self.reach = guides, reach
        # Log depth, sky, how pure the cell is, and a correction to its look.
        self.describe = nn.Conv2d(features, 3 + guides, 1)
        self.prefer = nn.Linear(features, FACTOR**2 * (2 * reach + 1) ** 2)
        pixels = (torch.arange(FACTOR) + 0.5) / FACTOR - 0.5
        apart = (pixels[:, None] - torch.arange(-reach, reach + 1)).square()
        with torch.no_grad():
            self.describe.weight.mul_(0.3)
            self.prefer.weight.zero_()
            self.prefer.bias.copy_(-(apart[:, None, :, None] + apart[None, :, None, :]).flatten())

    def forward(self, features: Tensor, guide: Tensor) -> Tensor:
        with torch.autocast(guide.device.type, enabled=False):  # half precision makes terraces
            return self._upsampled(features.float(), guide.float())

    def _upsampled(self, features: Tensor, guide: Tensor) -> Tensor:
        batch, _, rows, columns = features.shape
        values, purity, correction = self.describe(features).split([2, 1, self.guides], 1)
        look = functional.avg_pool2d(guide, FACTOR) + correction
        # Less the squared distance between the looks, but for a term that softmax ignores.
        offset = purity - (look * look).sum(1, keepdim=True)
        around = self._around(torch.cat([2 * look, offset, values], 1))
        # Torch multiplies strided matrices one at a time.
        looks, candidates = (part.contiguous() for part in around.split([self.guides + 1, 2], 1))
        pixels = functional.pixel_unshuffle(guide, FACTOR).permute(0, 2, 3, 1).flatten(0, 2)
        # Ones bring in the offset, far quicker than a sum that broadcasts.
        pixels = functional.pad(pixels, [0, FACTOR**2], value=1)
        pixels = pixels.reshape(-1, self.guides + 1, FACTOR**2).transpose(1, 2)
        preferred = self.prefer(features.permute(0, 2, 3, 1).flatten(0, 2))
        likeness = pixels @ looks + preferred.reshape(-1, FACTOR**2, looks.shape[2])
        # Torch is slow along a short last axis, and onnxruntime along any other.
        shares = likeness.mT.softmax(1) if self.training else likeness.softmax(2).transpose(1, 2)
        chosen = candidates @ shares
        cells = chosen.reshape(batch, rows, columns, -1).permute(0, 3, 1, 2)
        return functional.pixel_shuffle(cells, FACTOR)

    def _around(self, cells: Tensor) -> Tensor:
        """Cells × channels × neighbours."""
        span = 2 * self.reach
        padded = functional.pad(cells, [self.reach] * 4, mode="replicate").permute(0, 2, 3, 1)
        across = torch.stack([padded[:, :, i : i - span or None] for i in range(span + 1)], 3)
        square = torch.stack([across[:, i : i - span or None] for i in range(span + 1)], 3)
        return square.reshape(-1, (span + 1) ** 2, cells.shape[1]).transpose(1, 2)


class InverseDepth(nn.Module):
    """A network as it is shipped: one over depth, and zero for sky."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> Tensor:
        inner = self.network(*inputs)[:, :, BORDER_PX:-BORDER_PX, BORDER_PX:-BORDER_PX]
        log_depth, sky = functional.pad(inner, [BORDER_PX] * 4, mode="replicate").split([1, 1], 1)
        return torch.exp(-log_depth) * torch.sigmoid(-SKY_SHARPNESS * sky)
