"""Trains the head of `precise` on the kept features."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from models.training import dinov2, exported, photos, vegetation
from models.training.fit import Batch, Length, fit, normalised
from models.training.hardware import DEVICE, in_half_precision
from models.training.head import DETAIL, Head
from models.training.loss import mask_loss, scores, stacked
from models.training.store import Arrays
from models.training.views import View, Views

BATCH, WINDOW = 16, 11  # windows, and patches along a window's side
STEPS, FINE_TUNING_STEPS = 5500, 300
PEAK_RATE, FINE_TUNING_RATE = 4e-3, 1e-4


def train(views: Views, work: Path, length: Length, start_from: Path | None) -> None:
    head = exported.restored(Head(), start_from).train() if start_from else Head()
    names = views.learning + views.altered
    views.make(views.held_out + names)
    altered = np.full(len(views.altered), 0.5 / max(len(views.altered), 1))
    chances = np.concatenate([photos.chances(views.learning), altered])

    def draw(rng: np.random.Generator, _: float) -> Arrays:
        drawn = rng.choice(len(names), BATCH, p=chances / chances.sum())
        batch = [_window(views.read(names[index]), rng) for index in drawn]
        features = np.stack([view.features for view in batch])
        return stacked(batch, (WINDOW * DETAIL,) * 2) | {"features": features}

    def loss_of(batch: Batch, _: float) -> Tensor:
        with in_half_precision():
            logits = head(normalised(batch["rgb"]), _planes(batch["features"]))
        return mask_loss(logits.float(), batch, edge_weight=4.0, edge_cells=5)

    def held_out(average: nn.Module) -> str:
        whole = map(views.read, views.held_out)
        return scores(
            (average(normalised(v.rgb[None]), _planes(v.features[None])), v) for v in whole
        )

    rate = FINE_TUNING_RATE if start_from else PEAK_RATE
    length = length.or_steps(FINE_TUNING_STEPS if start_from else STEPS)
    best = fit(head, draw, loss_of, lambda _: rate, length, work / "precise.pt", held_out)
    exported.write_precise(best, work / "precise.onnx")
    outdoors = vegetation.chosen(views.learning)
    probe = vegetation.fitted((views.read(name).features, views.files[name]) for name in outdoors)
    vegetation.add_to(work / "precise.onnx", probe)


def _planes(features: np.ndarray | Tensor) -> Tensor:
    return torch.as_tensor(features).to(DEVICE).permute(0, 3, 1, 2).float()


def _window(view: View, rng: np.random.Generator) -> View:
    """A part is enough, since each patch's features have seen the whole."""
    spare = np.maximum(np.array(view.features.shape[:2]) - WINDOW, 0)
    top, left = np.round(np.clip(rng.uniform(-0.25, 1.25, 2), 0, 1) * spare).astype(int)

    def cut(array: np.ndarray, scale: int = dinov2.PATCH) -> np.ndarray:
        side = WINDOW * scale
        part = array[top * scale :, left * scale :][:side, :side]
        return np.pad(part, [(0, side - part.shape[0]), (0, side - part.shape[1]), (0, 0)])

    return View(cut(view.rgb), cut(view.truth), cut(view.known), cut(view.features, 1))
