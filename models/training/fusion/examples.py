"""Plays a generated clip to a student, and keeps all that does not depend on its own masks."""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.images import halved, size_of
from hinter.inference.distillation import cues
from hinter.inference.distillation.correspondence import BackwardFlow, Correspondence
from hinter.inference.distillation.features import FeatureExtractor, FeatureMaps
from hinter.inference.distillation.head import Head, first_lesson
from models.training.fusion.clips import Clip, Photos, Rng

STEPS = 6
MIN_SHARE = 0.004  # of the frame, that the target covers in the lesson


class Step(NamedTuple):
    features: FeatureMaps
    flow: Correspondence
    from_teacher: cues.FusionCues
    truth: np.ndarray


class Example(NamedTuple):
    before: np.ndarray  # the true mask of the frame before the first step
    carried: np.ndarray  # the teacher's mask, carried to that frame
    is_late: bool  # whether frames were skipped between the lesson and the first step
    steps: list[Step]


def example(photos: Photos, extractor: FeatureExtractor, rng: Rng) -> Example:
    while True:
        clip = Clip(photos, rng)
        image, mask = clip.frame(0)
        if MIN_SHARE < (mask > 0.5).mean() < 0.9:
            break
    features, taught, flow = extractor(image), halved(mask), BackwardFlow()
    head = Head([first_lesson(features, taught)], features)
    rgb, since, time = features.rgb, Correspondence.identity(features.rgb), 0.0
    is_late = rng.random() < 0.85
    if is_late:
        stride = rng.uniform(1, 10)
        if stride > 4:
            clip.change_looks()
        for _ in range(3):
            time += stride
            image, mask = clip.frame(time)
            since = since.then(flow(rgb, halved(image)))
            rgb = halved(image)
    found = Example(halved(mask), since.carried(taught), is_late, [])
    stride = rng.choice([0.5, 1, 1, 2, 3])
    for _ in range(STEPS):
        time += stride
        image, mask = clip.frame(time)
        features = extractor(image)
        step = flow(rgb, features.rgb)
        rgb, since = features.rgb, since.then(step)
        fine, coarse = cues.from_teacher(head, features, taught, since)
        kept = FeatureMaps(rgb, features.logits[:0], features.pyramid[:2])
        small = cues.FusionCues(fine.astype(np.float16), coarse.astype(np.float16))
        found.steps.append(Step(kept, step, small, halved(mask)))
    return found


def first_prior(one: Example, rng: Rng) -> np.ndarray:
    """A mask as a student might have it by then: bent, with parts lost and parts gained."""
    if not one.is_late or rng.random() < 0.15:
        return one.carried
    size = size_of(one.before)

    def field(cells: tuple[int, ...]) -> np.ndarray:
        values = rng.standard_normal(cells, np.float32)
        return cv2.resize(values, size, interpolation=cv2.INTER_CUBIC)

    bend = field((6, 10, 2)) * rng.uniform(0, 2.5)
    prior = Correspondence(one.before, bend).carried(one.before)
    if rng.random() < 0.5:
        prior *= (3 * (rng.uniform(-0.3, 1.3) - field((5, 8)))).clip(0, 1)
    if rng.random() < 0.5:
        nearby = cv2.blur(one.before, (25, 25))
        gained = field((6, 10)) + 2 * np.sqrt(nearby.clip(0, 0.4)) - rng.uniform(1.5, 2.5)
        prior = np.maximum(prior, (3 * gained).clip(0, 1))
    return cv2.GaussianBlur(prior, (0, 0), rng.uniform(0.3, 1.2))
