"""Trains `fast` on the labels, on what `precise` teaches, and on DINOv2's features."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from models.training import exported, figures, photos
from models.training.copying import Copier, Features
from models.training.crops import Crops
from models.training.fit import Batch, Length, fit, normalised, warm_rates
from models.training.hardware import GPU_TIMES, in_half_precision
from models.training.loss import mask_loss, scores, stacked
from models.training.photos import Photo
from models.training.store import Arrays, Store
from models.training.student import Student
from models.training.teaching import taught

PIXELS = 57_600  # as in fast.toml
BATCH = 24 * GPU_TIMES
CROP_SIZES = ((192, 192), (240, 160), (160, 224))
# Copying features fades, plain pictures fade in, and the last steps take whole pictures,
# as they are met in use.
FINISHING, PLAIN_SHARE = 0.2, 0.3
FINAL_SIZES = ((240, 240), (272, 208), (208, 272), (320, 176))
STEPS, FINE_TUNING_STEPS = 30_000, 600
BACKBONE_RATE, DECODER_RATE = 4e-4 * GPU_TIMES**0.25, 8e-4 * GPU_TIMES**0.5
FINE_TUNING_RATE = 2e-5
COPYING_WEIGHT = 3.0
LAST_COPYING_SHARE = 0.3  # some stays, since slow models teach a head on these features
# Portraits are alike and many, so their features would cost more time than they teach.
COPIED = (
    "voc", "coco", "coco_mixed", "coco_single", "coco_groups", "bsds_scenes",
    "stanford", "siftflow", "camvid", "labelmefacade",
)  # fmt: skip


def train(
    files: Mapping[str, Path],
    work: Path,
    teacher: Path,
    matting: Path,
    length: Length,
    start_from: Path | None,
    fine_tune: bool,
) -> None:
    """Fine-tuning is a short and gentle finish. Otherwise `start_from` gets the whole course."""
    learning, unseen = photos.split(files)
    learnt = {name: files[name] for name in learning}
    named = taught(learnt, teacher, matting, work)
    crops = Crops(named, PIXELS, figures.things_in(learnt))
    copied = [] if fine_tune else [name for name in named if photos.collection_of(name) in COPIED]
    features = Features({name: named[name] for name in copied}, PIXELS, Store(work / "features"))
    student = exported.restored(Student(), start_from).train() if start_from else Student()
    if not start_from:
        student.body.backbone.load_imagenet()
    student.body.backbone.freeze_generic_parts()
    both = nn.ModuleDict({"student": student, "copier": Copier()})

    def left_to_finishing(progress: float) -> float:
        """From 1 at the start, to 0 when the finishing begins."""
        return 0 if fine_tune else max(1 - progress / (1 - FINISHING), 0)

    def draw(rng: np.random.Generator, progress: float) -> Arrays:
        left = left_to_finishing(progress)
        sizes, plain = CROP_SIZES if left else FINAL_SIZES, PLAIN_SHARE * (1 - left)
        width, height = size = sizes[rng.integers(len(sizes))]
        drawn = [crops.draw(rng, size, rng.random() < plain) for _ in range(BATCH)]
        batch = stacked([crop for crop, _ in drawn], (width // 2, height // 2))
        return batch | {"features": np.stack([features.of(origin) for _, origin in drawn])}

    def loss_of(batch: Batch, progress: float) -> Tensor:
        images = normalised(batch["rgb"])
        with in_half_precision():
            logits, context = student.with_context(images)
        loss = mask_loss(logits.float(), batch, edge_weight=3.0, edge_cells=3)
        share = max(left_to_finishing(progress), LAST_COPYING_SHARE)
        copying = both["copier"](context, batch["features"].permute(0, 3, 1, 2))
        return loss + COPYING_WEIGHT * share * copying

    warm = warm_rates(both)

    def rate_of(name: str) -> float:
        if start_from and name.startswith("student."):
            return FINE_TUNING_RATE if fine_tune else warm[name]
        return BACKBONE_RATE if ".backbone." in name else DECODER_RATE

    def held_out(average: nn.ModuleDict) -> str:
        whole = (photos.read(files[name]) for name in unseen)
        return scores((average["student"].cpu()(_as_fed(photo)), photo) for photo in whole)

    length = length.or_steps(FINE_TUNING_STEPS if fine_tune else STEPS)
    with_soap = start_from is not None and not fine_tune
    best = fit(
        both, draw, loss_of, rate_of, length, work / "fast.pt", held_out, with_soap=with_soap
    )
    examples = (_as_fed(photos.read(files[name])) for name in learning[::40])
    exported.write_fast(best["student"], examples, work / "fast.onnx")


def _as_fed(photo: Photo) -> Tensor:
    fitted = photos.resized(photo, photos.size_of(photo.rgb, PIXELS, 16))
    return normalised(fitted.rgb[None]).cpu()
