"""Feature distillation: a student learns to give DINOv2's features, as well as its own answer.

Three masks say little about a photo, and a student soon knows them by heart. The features say
what each part of it is, so a dog differs from a person in more than one bit.
"""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training import dinov2, teaching, transformer
from models.training.crops import Origin
from models.training.hardware import in_half_precision
from models.training.photos import Photo
from models.training.store import Store
from models.training.student import CONTEXT

HIDDEN = 256
POSITION_GRID, POSITION_DIRECTIONS = 8, 4


class Copier(nn.Module):
    """Guesses the features from a student's context. It is used in training alone."""

    def __init__(self) -> None:
        super().__init__()
        self.guess = nn.Sequential(
            nn.Conv2d(CONTEXT, HIDDEN, 1), nn.ReLU(), nn.Conv2d(HIDDEN, dinov2.WIDTH, 1)
        )

    def forward(self, context: Tensor, features: Tensor) -> Tensor:
        """Gives the mean cosine distance. A cell counts by the length of its features."""
        with in_half_precision():
            guessed = self.guess(context)
        agreement = (functional.normalize(guessed.float()) * features).sum()
        return 1 - agreement / (features.norm(dim=1).sum() + 1)


class Features:
    """The features of whole photos, found once: the teacher costs four students."""

    def __init__(self, named: Mapping[str, Photo], pixels: int, store: Store) -> None:
        teaching.keep_answers(
            store, list(named), lambda name: named[name].rgb, _last_features, pixels
        )
        maps = [torch.from_numpy(store.read(name)["answer"]) for name in named]
        self._maps = dict(zip(named, _without_position(maps) if maps else [], strict=True))

    def of(self, origin: Origin) -> np.ndarray:
        """Gives a crop's features, channels last: of length 1, or 0 where they are not known."""
        if origin.name not in self._maps:
            return np.zeros((*origin.unaltered.shape, dinov2.WIDTH), np.float32)
        whole = self._maps[origin.name].float().permute(2, 0, 1)
        grid = torch.from_numpy(2 * origin.uv - 1)
        found = functional.grid_sample(whole[None], grid[None], align_corners=False)
        directions = functional.normalize(found)[0].permute(1, 2, 0).numpy()
        return directions * origin.unaltered[..., None]


def features_of_batch(images: Tensor, context: Tensor) -> Tensor:
    """Asks the teacher about these very crops, with one patch for each cell of the context."""
    size = [dinov2.PATCH * side for side in context.shape[2:]]
    found = _last_features(functional.interpolate(images, size, mode="bilinear")).float()
    return functional.normalize(found - found.mean((0, 2, 3), keepdim=True))


def _without_position(maps: list[Tensor]) -> list[Tensor]:
    """Removes the mean, and what tells where in its photo a patch lies: a crop hides that."""
    grids = (
        functional.adaptive_avg_pool2d(m.float().permute(2, 0, 1), POSITION_GRID) for m in maps
    )
    by_position = reduce(torch.add, grids).flatten(1).T / len(maps)
    mean = by_position.mean(0)
    directions = torch.linalg.svd(by_position - mean).Vh[:POSITION_DIRECTIONS]
    centred = (each.float() - mean for each in maps)
    return [(each - each @ directions.T @ directions).half() for each in centred]


def _last_features(images: Tensor) -> Tensor:
    return transformer.features(images)[:, -dinov2.WIDTH :].half()
