"""Trains `fast`'s depth on measured and generated depth, and on what `precise` teaches."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from models.training import exported
from models.training.copying import Copier, features_of_batch
from models.training.depth.head import DepthHead
from models.training.depth.labelling import MODEL_TRUST
from models.training.depth.lessons import Lessons
from models.training.depth.loss import depth_loss, order_error, stacked
from models.training.depth.student import DepthStudent
from models.training.depth.upsampling import InverseDepth
from models.training.fit import Batch, Length, fit, normalised
from models.training.hardware import DEVICE, GPU_TIMES, HAS_GPU, in_half_precision
from models.training.store import Arrays

BATCH = 16 * GPU_TIMES
SIZES = ((176, 128), (208, 112), (176, 128), (208, 112), (128, 176))  # as fast.toml gives
STEPS = 20_000
OUTLINE_WEIGHT, STEP_WEIGHT = 4, 0.5
BACKBONE_RATE, DECODER_RATE = 4e-4 * GPU_TIMES**0.25, 8e-4 * GPU_TIMES**0.5
COPYING_WEIGHT, COPYING_UNTIL = 0.6, 0.85


def train(lessons: Lessons, teacher: Path, length: Length) -> None:
    student = DepthStudent()
    student.body.backbone.load_imagenet()
    student.body.backbone.freeze_generic_parts()
    both = nn.ModuleDict({"student": student, "copier": Copier()})
    head = exported.restored(InverseDepth(DepthHead()), teacher).network.to(DEVICE)
    taught = lessons.labelled_by("taught", head, MODEL_TRUST)
    course = [
        (lessons.measured, 0.2),
        (taught, 0.42),
        (lessons.generated, 0.21),
        (lessons.furnished("furnished", [(lessons.measured, 1), (taught, 3)]), 0.17),
    ]

    def draw(rng: np.random.Generator, _: float) -> Arrays:
        size = SIZES[rng.integers(len(SIZES))]
        return stacked([lessons.draw(course, rng, size) for _ in range(BATCH)])

    def loss_of(batch: Batch, progress: float) -> Tensor:
        images = normalised(batch["rgb"])
        with in_half_precision():
            detail, context = student.body(images)
        loss = depth_loss(student.upsampled(detail, images), batch, OUTLINE_WEIGHT, STEP_WEIGHT)
        if HAS_GPU and (left := 1 - progress / COPYING_UNTIL) > 0:
            return loss + COPYING_WEIGHT * left * both["copier"](
                context, features_of_batch(images, context)
            )
        return loss

    def rate_of(name: str) -> float:
        return BACKBONE_RATE if ".backbone." in name else DECODER_RATE

    def held_out(average: nn.ModuleDict) -> str:
        whole = map(lessons.held_out.read, lessons.held_out.names)
        network = average["student"]
        return order_error((network(normalised(s.resized(SIZES[0]).rgb[None])), s) for s in whole)

    def examples() -> Iterator[Tensor]:
        rng = np.random.default_rng(0)
        for size in SIZES * 30:
            yield normalised(lessons.draw(course, rng, size).rgb[None]).cpu()

    checkpoint, output = lessons.work / "fast.pt", lessons.work / "fast.onnx"
    best = fit(both, draw, loss_of, rate_of, length.or_steps(STEPS), checkpoint, held_out)
    # The last step stays float: whole numbers would show as terraces on the ground.
    shipped = InverseDepth(best["student"])
    exported.write_fast(shipped, examples(), output, "inverse_depth", "/network/body/")
