"""What `precise` teaches `fast`: model-labelled masks where the labels are open, and features."""

from pathlib import Path

import cv2
import numpy as np
import torch

from models.training import dinov2, exported, photos
from models.training.fit import features_of, images_of, in_half_precision
from models.training.head import Head
from models.training.photos import Photo
from models.training.student import TAUGHT
from models.training.views import Views

TRUST = 0.3  # the teacher's share where a label speaks too; it evens out rough outlines


@torch.no_grad()
def taught(views: Views, teacher: Path, kept: Path) -> dict[str, Photo]:
    """The photos to learn from. The teacher's answers are kept, and used again until it changes."""
    if not (kept.exists() and kept.stat().st_mtime > teacher.stat().st_mtime):
        views.make(views.learning)
        head, axes = exported.restored(Head(), teacher), _main_axes(views)
        answers = {}
        for name in views.learning:
            view = views.read(name)
            features = features_of([view])
            with in_half_precision():
                logits = head(images_of([view]), features)
            confidence = logits[0].float().sigmoid().permute(1, 2, 0)
            short = (_last_block(features) - axes[0]) @ axes[1]
            grid = torch.nn.functional.normalize(short).reshape(*features.shape[2:], TAUGHT)
            answers[name] = (confidence * 255).round().byte().contiguous(), grid.half()
        torch.save(answers, kept.with_suffix(".part"))
        kept.with_suffix(".part").replace(kept)
    return {
        name: _joined(views.photo(name), confidence.numpy(), grid.numpy())
        for name, (confidence, grid) in torch.load(kept).items()
    }


def _last_block(features: torch.Tensor) -> torch.Tensor:
    return features[0, -dinov2.WIDTH :].flatten(1).T


def _main_axes(views: Views) -> tuple[torch.Tensor, torch.Tensor]:
    """The features' mean, and their principal directions."""
    drawn = np.random.default_rng(0).choice(views.learning, 400, p=photos.chances(views.learning))
    samples = torch.cat([_last_block(features_of([views.read(name)]))[::3] for name in drawn])
    return samples.mean(0), torch.linalg.eigh(samples.T.cov()).eigenvectors[:, -TAUGHT:]


def _joined(photo: Photo, confidence: np.ndarray, features: np.ndarray) -> Photo:
    confidence = cv2.resize(confidence, photo.rgb.shape[1::-1])
    share = cv2.multiply(
        confidence, 255 - cv2.convertScaleAbs(photo.known, alpha=1 - TRUST), scale=1 / 255
    )
    truth = cv2.addWeighted(photo.truth, 1 - TRUST, share, 1, 0)
    return Photo(photo.rgb, truth, np.full_like(truth, 255), features)
