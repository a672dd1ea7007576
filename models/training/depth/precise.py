"""Trains the head of `precise`'s depth: a draft labels the photos, and the head learns those."""

import copy

import numpy as np
from torch import Tensor, nn

from models.training import exported
from models.training.depth.head import DepthHead
from models.training.depth.lessons import Course, Lessons
from models.training.depth.loss import depth_loss, order_error, stacked
from models.training.depth.upsampling import InverseDepth
from models.training.fit import Batch, Length, fit, normalised
from models.training.hardware import GPU_TIMES
from models.training.store import Arrays
from models.training.teaching import found_by

BATCH = 6 * GPU_TIMES
SIZES = ((308, 224), (364, 210), (308, 224), (224, 294))
STEPS, DRAFT_SHARE = 8000, 0.3
PEAK_RATE, OUTLINE_WEIGHT = 3e-3, 3
DRAFT_EDGE_TRUST = 50  # or the head would learn the draft's blur


def train(lessons: Lessons, length: Length) -> None:
    length = length.or_steps(STEPS)
    backdrops = [(lessons.measured, 1), (lessons.popped_up, 2)]
    first: Course = [
        (lessons.measured, 0.38),
        (lessons.popped_up, 0.24),
        (lessons.generated, 0.22),
        (lessons.furnished("first furnished", backdrops), 0.16),
    ]
    draft = _fit(lessons, DepthHead(), first, length.part(DRAFT_SHARE), "draft.pt")
    drafted = lessons.labelled_by("drafted", draft, DRAFT_EDGE_TRUST)
    second = lessons.furnished("second furnished", [(lessons.measured, 1), (drafted, 3)])
    course = [*((lesson, 0.6 * share) for lesson, share in first), (drafted, 0.26), (second, 0.14)]
    head = _fit(lessons, draft, course, length.part(1 - DRAFT_SHARE), "precise.pt")
    exported.write_precise(InverseDepth(head), lessons.work / "precise.onnx", "inverse_depth")


def _fit(
    lessons: Lessons, start: nn.Module, course: Course, length: Length, checkpoint: str
) -> nn.Module:
    head = copy.deepcopy(start).train().requires_grad_()

    def draw(rng: np.random.Generator, _: float) -> Arrays:
        size = SIZES[rng.integers(len(SIZES))]
        return stacked([lessons.draw(course, rng, size) for _ in range(BATCH)])

    def loss_of(batch: Batch, _: float) -> Tensor:
        return depth_loss(found_by(head, normalised(batch["rgb"])), batch, OUTLINE_WEIGHT)

    def held_out(average: nn.Module) -> str:
        whole = (lessons.held_out.read(name).resized(SIZES[0]) for name in lessons.held_out.names)
        return order_error((found_by(average, normalised(s.rgb[None])), s) for s in whole)

    return fit(
        head, draw, loss_of, lambda _: PEAK_RATE, length, lessons.work / checkpoint, held_out
    )
