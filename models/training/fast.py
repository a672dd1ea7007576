"""Trains `fast` on the labels and on what `precise` teaches."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from models.training import exported, photos
from models.training.crops import Crops
from models.training.fit import features_of, fit, images_of, in_half_precision, mask_loss, scores
from models.training.photos import Photo
from models.training.prune import pruned_imagenet
from models.training.student import TAUGHT, Student
from models.training.teaching import taught
from models.training.views import Views

PIXELS = 36_864  # as in fast.toml
BATCH = 20
CROP_SIZES = ((160, 160), (192, 128), (128, 192))
# The network is too small for everything at once. So copying features fades out, plain pictures
# fade in, and the last steps take whole pictures, as they are met in use.
FINISHING, PLAIN_SHARE = 0.15, 0.45
FINAL_SIZES = ((192, 192), (224, 160), (160, 224), (256, 144))
STEPS, FINE_TUNING_STEPS = 30_000, 600
BACKBONE_RATE, DECODER_RATE, FINE_TUNING_RATE = 8e-4, 2e-3, 2e-5
KERNEL_RATE, BIAS_RATE = 3e-3, 3e-4  # from a warm start
COPYING_WEIGHT = 0.3


def train(
    views: Views,
    work: Path,
    teacher: Path,
    steps: int | None,
    start_from: Path | None,
    fine_tune: bool,
) -> None:
    """Fine-tuning is a short and gentle finish. Otherwise `start_from` gets the whole course."""
    crops = Crops(taught(views, teacher, work / "taught.pt"), PIXELS)
    last = steps or (FINE_TUNING_STEPS if fine_tune else STEPS)

    def left_to_finishing(step: int) -> float:
        """From 1 at the start, to 0 when the finishing begins."""
        return 0 if fine_tune else max(1 - step / ((1 - FINISHING) * last), 0)

    def batch_at(step: int) -> list[Photo]:
        rng, left = np.random.default_rng(step), left_to_finishing(step)
        sizes, plain = CROP_SIZES if left else FINAL_SIZES, PLAIN_SHARE * (1 - left)
        size = sizes[step % len(sizes)]
        return [crops.draw(rng, size, rng.random() < plain) for _ in range(BATCH)]

    if start_from:
        student = exported.restored(Student(), start_from).train()
    else:
        student = Student()
        rng = np.random.default_rng(0)
        seen = images_of([crops.draw(rng, CROP_SIZES[0]) for _ in range(96)])
        student.backbone.load_state_dict(pruned_imagenet(seen))
    student.backbone.freeze_stem()
    both = nn.ModuleDict({"student": student, "copier": nn.Conv2d(128, TAUGHT, 1)})

    # The shipped network has no normalisation left, and without it Muon learns far more quickly.
    by_muon = bool(start_from) and not fine_tune
    kernels = {f"student.{name}" for name, p in student.named_parameters() if p.ndim == 4}

    def loss_at(step: int) -> Tensor:
        batch = batch_at(step)
        with in_half_precision():
            logits, context = student.with_context(images_of(batch))
        scaled = functional.interpolate(logits.float(), scale_factor=2, mode="bilinear")
        loss = mask_loss(scaled, batch)
        if not (left := left_to_finishing(step)):
            return loss
        copied = functional.normalize(both["copier"](context.float()))
        likeness = (copied * features_of(batch)).sum(1).mean()
        return loss + COPYING_WEIGHT * left**2 * (1 - likeness)

    def rate_of(name: str) -> float:
        if fine_tune:
            return FINE_TUNING_RATE
        if start_from and name.startswith("student."):
            return KERNEL_RATE if name in kernels else BIAS_RATE
        return BACKBONE_RATE if ".backbone." in name else DECODER_RATE

    def held_out(average: nn.ModuleDict) -> str:
        whole = map(views.photo, views.held_out)
        return scores((average["student"](_as_fed(photo)), photo) for photo in whole)

    orthogonal = kernels if by_muon else ()
    best = fit(both, loss_at, rate_of, last, work / "fast.pt", held_out, orthogonal=orthogonal)
    examples = (_as_fed(views.photo(name)) for name in views.learning[::40])
    exported.write_fast(best["student"], examples, work / "fast.onnx")


def _as_fed(photo: Photo) -> Tensor:
    return images_of([photos.resized(photo, photos.size_of(photo, PIXELS, 16))])
