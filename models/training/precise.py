"""Trains the head of `precise` on the kept features."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn

from models.training import dinov2, exported, photos
from models.training.fit import features_of, fit, images_of, in_half_precision, mask_loss, scores
from models.training.head import Head
from models.training.photos import Photo
from models.training.views import Views

BATCH, WINDOW = 16, 11  # windows, and patches along a window's side
STEPS, FINE_TUNING_STEPS = 5500, 300
PEAK_RATE, FINE_TUNING_RATE = 4e-3, 1e-4


def train(views: Views, work: Path, steps: int | None, start_from: Path | None) -> None:
    head = exported.restored(Head(), start_from).train() if start_from else Head()
    names = views.learning + views.altered
    views.make(views.held_out + names)
    altered = np.full(len(views.altered), 0.5 / max(len(views.altered), 1))
    chances = np.concatenate([photos.chances(views.learning), altered])

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng(step)
        drawn = rng.choice(len(names), BATCH, p=chances / chances.sum())
        batch = [_window(views.read(names[index]), rng) for index in drawn]
        with in_half_precision():
            logits = head(images_of(batch), features_of(batch))
        return mask_loss(logits.float(), batch, edge_weight=4.0, edge_cells=5)

    def held_out(average: nn.Module) -> str:
        whole = map(views.read, views.held_out)
        return scores((average(images_of([view]), features_of([view])), view) for view in whole)

    rate = FINE_TUNING_RATE if start_from else PEAK_RATE
    steps = steps or (FINE_TUNING_STEPS if start_from else STEPS)
    best = fit(head, loss_at, lambda _: rate, steps, work / "precise.pt", held_out)
    exported.write_precise(best, work / "precise.onnx")


def _window(view: Photo, rng: np.random.Generator) -> Photo:
    """A part is enough, since each patch's features have seen the whole."""
    assert view.features is not None
    spare = np.maximum(np.array(view.features.shape[:2]) - WINDOW, 0)
    top, left = np.round(np.clip(rng.uniform(-0.25, 1.25, 2), 0, 1) * spare).astype(int)

    def cut(array: np.ndarray, scale: int = dinov2.PATCH) -> np.ndarray:
        side = WINDOW * scale
        part = array[top * scale :, left * scale :][:side, :side]
        return np.pad(part, [(0, side - part.shape[0]), (0, side - part.shape[1]), (0, 0)])

    return Photo(cut(view.rgb), cut(view.truth), cut(view.known), cut(view.features, 1))
