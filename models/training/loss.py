"""What the mask networks minimise, and how they are scored."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from models.training import photos
from models.training.fit import Batch
from models.training.photos import Photo
from models.training.store import Arrays


def stacked(batch: Sequence[Photo], size: tuple[int, int]) -> Arrays:
    """The truth gets the logits' size."""

    def small(marks: Iterable[np.ndarray]) -> np.ndarray:
        return np.stack([cv2.resize(mark, size, interpolation=cv2.INTER_AREA) for mark in marks])

    return {
        "rgb": np.stack([photo.rgb for photo in batch]),
        "truth": small(photo.truth for photo in batch),
        "known": small(photo.known for photo in batch),
    }


def mask_loss(logits: Tensor, batch: Batch, edge_weight: float, edge_cells: int) -> Tensor:
    """Cross-entropy that weights edges, plus soft IoU, as far as the truth is known."""
    truth, known = (batch[name].permute(0, 3, 1, 2) / 255 for name in ("truth", "known"))
    edge = sum(
        functional.max_pool2d(each, edge_cells, 1, edge_cells // 2) for each in (truth, -truth)
    )
    entropy = (known * functional.softplus(logits) - truth * logits) * (1 + edge_weight * edge)
    confidence = logits.sigmoid()
    overlap = (confidence * truth).sum((0, 2, 3))
    union = (confidence * known + truth).sum((0, 2, 3)) - overlap
    slack = 0.015 * known[:, 0].numel()  # or a batch with no water would fear any trace of it
    return 3 * entropy.sum() / (known.sum() + 1) + (1 - (overlap + slack) / (union + slack)).mean()


def scores(results: Iterable[tuple[Tensor, Photo]]) -> str:
    """IoU per layer, of each photo's logits."""
    overlap, union = np.zeros((2, len(photos.LAYERS)))
    for logits, photo in results:
        confidence = logits[0].sigmoid().permute(1, 2, 0).cpu().numpy()
        found = cv2.resize(confidence, photo.rgb.shape[1::-1]) > 0.5
        truth, known = photo.truth > 127, photo.known > 127
        overlap += (found & truth & known).sum((0, 1))
        union += ((found | truth) & known).sum((0, 1))
    ious = zip(photos.LAYERS, 100 * overlap / np.maximum(union, 1), strict=True)
    return "IoU of " + ", ".join(f"{layer} {iou:.1f}" for layer, iou in ious)
