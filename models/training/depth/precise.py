"""Trains the head of `precise`'s depth: a draft labels the photos, and the head learns those."""

import copy
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor, nn

from models.training import dinov2, exported
from models.training.depth.collection import SHORT_SIDE_PATCHES
from models.training.depth.head import DepthHead
from models.training.depth.lessons import Course, Lesson, Lessons, inputs_of, lesson_from
from models.training.depth.loss import depth_loss, order_error
from models.training.depth.sample import Sample
from models.training.depth.upsampling import InverseDepth
from models.training.fit import fit


@dataclass(frozen=True)
class Stage:
    checkpoint: str
    steps: int
    peak_rate: float
    outline_weight: float
    descent: float


BATCH = 8
DRAFT = Stage("draft.pt", 1000, 4e-3, outline_weight=0, descent=0.6)
FINAL = Stage("precise.pt", 2500, 3e-3, outline_weight=2, descent=0.35)


def train(lessons: Lessons, steps: int | None) -> None:
    stage = replace(FINAL, steps=steps or FINAL.steps)
    head = _fit(lessons, _draft(lessons), _course(lessons), stage)
    exported.write_precise(InverseDepth(head), lessons.work / "precise.onnx", "inverse_depth")


def drafted(lessons: Lessons) -> Lesson:
    """The unmeasured photos, as the draft labels them."""
    return lessons.labelled_by("drafted", _draft(lessons))


def taught(lessons: Lessons) -> Lesson:
    """The same, as the finished head labels them."""
    file = lessons.work / "precise.onnx"
    if not file.is_file():
        raise SystemExit(f"{file} is missing: build depth/precise, then run this again")
    return lessons.labelled_by("taught", exported.restored(InverseDepth(DepthHead()), file).network)


def furnished(lessons: Lessons, count: int) -> Lesson:
    return lessons.furnished("furnished", count, [(lessons.measured, 1), (drafted(lessons), 3)])


def _first_course(lessons: Lessons) -> Course:
    backdrops = [(lessons.measured, 1), (lessons.popped_up, 2)]
    return [
        (lessons.measured, 0.42),
        (lessons.popped_up, 0.24),
        (lessons.generated(600), 0.19),
        (lessons.furnished("first furnished", 400, backdrops), 0.15),
    ]


def _course(lessons: Lessons) -> Course:
    return [
        *((lesson, 0.52 * share) for lesson, share in _first_course(lessons)),
        (drafted(lessons), 0.27),
        (furnished(lessons, 600), 0.11),
        (lessons.varied("varied", 500, [(lessons.measured, 1)]), 0.1),
    ]


def _draft(lessons: Lessons) -> nn.Module:
    return _fit(lessons, DepthHead(), _first_course(lessons), DRAFT)


def _fit(lessons: Lessons, start: nn.Module, course: Course, stage: Stage) -> nn.Module:
    head = copy.deepcopy(start).train().requires_grad_()
    for lesson in (lessons.held_out, *(lesson for lesson, _ in course)):
        lessons.find_features(lesson)

    def window(rng: np.random.Generator) -> tuple[Sample, np.ndarray]:
        """A square part is enough, since each patch's features have seen the whole."""
        lesson = lesson_from(course, rng)
        name = lesson.draw(rng)
        features = lessons.features.read(name)["features"]
        spare = np.subtract(features.shape[:2], SHORT_SIDE_PATCHES)
        top, left = rng.integers(spare + 1)

        def cut(array: np.ndarray, scale: int = dinov2.PATCH) -> np.ndarray:
            side = SHORT_SIDE_PATCHES * scale
            return array[top * scale :, left * scale :][:side, :side]

        return Sample(*map(cut, vars(lesson.read(name)).values())), cut(features, 1)

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng([len(course), step])
        batch, features = zip(*(window(rng) for _ in range(BATCH)), strict=True)
        rgb = np.stack([sample.rgb for sample in batch])
        return depth_loss(head(*inputs_of(rgb, np.stack(features))), batch, stage.outline_weight)

    def held_out(average: nn.Module) -> str:
        def result(name: str) -> tuple[Tensor, Sample]:
            sample, features = lessons.held_out.read(name), lessons.features.read(name)["features"]
            return average(*inputs_of(sample.rgb[None], features[None])), sample

        return order_error(map(result, lessons.held_out.names))

    checkpoint = lessons.work / stage.checkpoint
    rate, steps = stage.peak_rate, stage.steps
    return fit(head, loss_at, lambda _: rate, steps, checkpoint, held_out, stage.descent)
