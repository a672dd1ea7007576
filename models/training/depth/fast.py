"""Trains `fast`'s depth on measured and generated depth, and on what `precise` teaches."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from models.training import exported
from models.training.depth import precise, scenes
from models.training.depth.lessons import Course, Lessons, lesson_from
from models.training.depth.loss import depth_loss, images_of, order_error
from models.training.depth.sample import Sample
from models.training.depth.student import DepthStudent
from models.training.depth.upsampling import InverseDepth
from models.training.depth.varied import varied
from models.training.fit import fit

BATCH = 8
SIZES = ((160, 112), (176, 96), (160, 112), (176, 96), (160, 112), (112, 144))  # as fast.toml gives
STEPS = 5500
# The first steps need only the teacher's draft, so both can be built at once. The later ones give
# more to rooms and to the whole picture's layout, which are the slowest to learn.
DRAFT_STEPS = 1200
EARLY_WEIGHTS, LATE_WEIGHTS = (2, 0.7), (4, 0.3)  # of outlines, and of all steps in depth
HALVES = 2  # of a batch, each on a thread: pictures this small split poorly within a layer
BACKBONE_RATE, DECODER_RATE = 3e-3, 6e-3  # Muon's
BIAS_RATE, UPSAMPLING_RATE = 5e-4, 2e-3
CUT_OUT_SHARE = 0.1


def train(lessons: Lessons, steps: int | None, masks: Path) -> None:
    student, pool = DepthStudent(masks), ThreadPoolExecutor(HALVES)
    kernels = {f"body.{name}" for name, p in student.body.named_parameters() if p.ndim == 4}

    @cache
    def course(early: bool) -> Course:
        return [
            (lessons.measured, 0.3 if early else 0.45),
            (precise.drafted(lessons) if early else precise.taught(lessons), 0.37),
            (lessons.generated(2000), 0.18),
            (precise.furnished(lessons, 1600), 0.15),
        ]

    def draw(rng: np.random.Generator, step: int) -> Sample:
        lesson = lesson_from(course(step <= DRAFT_STEPS), rng)
        sample = lesson.read(lesson.draw(rng))
        if rng.random() < CUT_OUT_SHARE:
            sample = scenes.with_cut_out(sample, lessons.materials, rng)
        return varied(sample, rng, SIZES[step % len(SIZES)])

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng(step)
        batch = [draw(rng, step) for _ in range(BATCH)]
        weights = EARLY_WEIGHTS if step <= DRAFT_STEPS else LATE_WEIGHTS

        def learn_from(half: list[Sample]) -> Tensor:
            loss = depth_loss(student(images_of(half)), half, *weights) / HALVES
            loss.backward()
            return loss.detach()

        return sum(pool.map(learn_from, (batch[first::HALVES] for first in range(HALVES))))

    def rate_of(name: str) -> float:
        if name.startswith("upsampling."):
            return UPSAMPLING_RATE
        if name not in kernels:
            return BIAS_RATE
        return BACKBONE_RATE if ".backbone." in name else DECODER_RATE

    def held_out(average: nn.Module) -> str:
        whole = map(lessons.held_out.read, lessons.held_out.names)
        return order_error((average(images_of([s.resized(SIZES[0])])), s) for s in whole)

    def examples() -> Iterator[Tensor]:
        rng = np.random.default_rng(0)
        return (images_of([draw(rng, step)]) for step in range(150))

    checkpoint = lessons.work / "fast.pt"
    best = fit(student, loss_at, rate_of, steps or STEPS, checkpoint, held_out, orthogonal=kernels)
    output = lessons.work / "fast.onnx"
    # The last step stays float: whole numbers would show as terraces on the ground.
    exported.write_fast(InverseDepth(best), examples(), output, "inverse_depth", "/network/body/")
