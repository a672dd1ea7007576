"""Gives a slow model's masks on frames that the model has not seen, from what it gave before."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache

import cv2
import numpy as np

from hinter.core.images import halved, largest_difference, resized, size_of
from hinter.core.noise import smoothstep
from hinter.inference.distillation import cues
from hinter.inference.distillation.correspondence import BackwardFlow, Correspondence
from hinter.inference.distillation.features import FeatureExtractor, FeatureMaps
from hinter.inference.distillation.fusion import FusionNetwork
from hinter.inference.distillation.head import Head, Lesson, first_lesson

LESSONS = 3
FIT_EVERY = 12  # frames, at the least: between fits, a result only renews the carried mask
MIN_SIDE_PIXELS = 24  # of the shrunk picture, both inside and outside a mask that can be learnt
# A method takes the student's place once its recent error is less than this share of the student's.
FALL_BACK_BELOW = 0.7
ERROR_MEMORY = 0.5  # the share of the earlier errors that is kept at each result
# The picture counts as unchanged where no colour nearby differs by more levels than the first.
UNCHANGED_LEVELS = (5.0, 9.0)
NEARBY = np.ones((7, 7), np.uint8)


class Method(Enum):
    """The ways to bring a teacher's mask to a later frame."""

    STUDENT = auto()
    CARRIED = auto()
    STALE = auto()


def can_be_learnt(mask: np.ndarray) -> bool:
    """A mask that is empty or full shows no difference to learn."""
    inside = float(np.mean(mask > 0.5))
    return min(inside, 1 - inside) >= MIN_SIDE_PIXELS / (320 * 180)


@cache
def _networks() -> tuple[FeatureExtractor, FusionNetwork]:
    """All students share them. Their runtime may be called from several threads."""
    return FeatureExtractor(), FusionNetwork()


@dataclass
class _TeacherFrame:
    """The frame that the teacher is working on."""

    serial: int
    shrunk: np.ndarray
    since: Correspondence
    predictions: dict[str, dict[Method, np.ndarray]]  # by layer, to check against the teacher's


@dataclass
class _TaughtLayer:
    serial: int  # of the teacher's last result
    taught: np.ndarray  # that result, at the size of the shrunk picture
    since: Correspondence
    own: np.ndarray  # the student's last mask
    head: Head
    fitted_at: int
    lessons: deque[Lesson]
    errors: dict[Method, float] = field(default_factory=dict)

    @property
    def method(self) -> Method:
        """It is the one that has lately come nearest to the teacher, with the student favoured."""
        if not self.errors:
            return Method.STUDENT
        best = min(Method.CARRIED, Method.STALE, key=self.errors.__getitem__)
        is_better = self.errors[best] < FALL_BACK_BELOW * self.errors[Method.STUDENT]
        return best if is_better else Method.STUDENT


class Student:
    """Follows one teacher through one epoch, on one thread at a time.

    It is shown frames in order, with gaps or without. What it learns next is the teacher's result
    for the last frame that was shown with `is_teachers`.
    """

    def __init__(self) -> None:
        self._extractor, self._fusion = _networks()
        self._flow = BackwardFlow()
        self._layers: dict[str, _TaughtLayer] = {}
        self._awaited: _TeacherFrame | None = None
        self._last_rgb: np.ndarray | None = None

    def see(
        self, serial: int, image: np.ndarray, is_teachers: bool = False
    ) -> dict[str, tuple[np.ndarray, int]]:
        """Gives each layer's mask for this frame, and the serial of the result behind it."""
        shrunk = self._extractor.shrunk(image)
        rgb = halved(shrunk)
        step = self._flow(rgb if self._last_rgb is None else self._last_rgb, rgb)
        self._last_rgb = rgb
        if self._awaited:
            self._awaited.since = self._awaited.since.then(step)
        predictions = {}
        if self._layers:
            features = self._extractor(shrunk)
            for name, layer in self._layers.items():
                layer.since = layer.since.then(step)
                predictions[name] = self._predicted(layer, features, step, is_teachers)
        if is_teachers:
            self._awaited = _TeacherFrame(serial, shrunk, Correspondence.identity(rgb), predictions)
        return {
            name: (predictions[name][layer.method], layer.serial)
            for name, layer in self._layers.items()
        }

    def learn(self, masks: Mapping[str, np.ndarray]) -> None:
        """Takes the teacher's masks, which all `can_be_learnt`. Other layers are forgotten."""
        assert self._awaited
        frame = self._awaited
        self._awaited = None
        serial = frame.serial
        features = cache(lambda: self._extractor(frame.shrunk))
        layers = {}
        for name, mask in masks.items():
            taught = resized(mask, size_of(frame.shrunk))
            if layer := self._layers.get(name):
                layer = _corrected(layer, serial, taught, frame, frame.predictions.get(name))
                if serial >= layer.fitted_at + FIT_EVERY:
                    layer.lessons.append(Lesson.sampled(features(), halved(taught), layer.head))
                    layer.head = Head(layer.lessons, features())
                    layer.fitted_at = serial
            else:
                layer = _first_taught(serial, taught, frame.since, features())
            layers[name] = layer
        self._layers = layers

    def _predicted(
        self, layer: _TaughtLayer, features: FeatureMaps, step: Correspondence, by_all: bool
    ) -> dict[Method, np.ndarray]:
        """Gives the mask by the student, and by any other method that is needed."""
        small = halved(layer.taught)
        logits = self._fusion(
            cues.joined(
                cues.from_teacher(layer.head, features, small, layer.since),
                cues.from_last_frame(features, layer.own, step),
            )
        )
        size = size_of(layer.taught)
        masks: dict[Method, np.ndarray] = {}
        masks[Method.STUDENT] = 0.5 + 0.5 * np.tanh(cv2.resize(logits, size) / 2)
        if by_all or layer.method is Method.CARRIED:
            masks[Method.CARRIED] = cv2.resize(layer.since.carried(small), size)
        # The teacher has the last word wherever the picture is as it saw it.
        changed = cv2.resize(_changed(layer.since.earlier_rgb, features.rgb), size)
        masks = {way: layer.taught + changed * (one - layer.taught) for way, one in masks.items()}
        layer.own = halved(masks[Method.STUDENT])
        return masks | {Method.STALE: layer.taught}


def _first_taught(
    serial: int, taught: np.ndarray, since: Correspondence, features: FeatureMaps
) -> _TaughtLayer:
    lessons = deque([first_lesson(features, halved(taught))], maxlen=LESSONS)
    return _TaughtLayer(
        serial=serial,
        taught=taught,
        since=since,
        own=since.carried(halved(taught)),
        head=Head(lessons, features),
        fitted_at=serial,
        lessons=lessons,
    )


def _corrected(
    layer: _TaughtLayer,
    serial: int,
    taught: np.ndarray,
    frame: _TeacherFrame,
    predicted: Mapping[Method, np.ndarray] | None,
) -> _TaughtLayer:
    """Scores each method against the teacher, and carries the student's mistakes up to now."""
    if not predicted:
        own = frame.since.carried(halved(taught))
        return replace(layer, serial=serial, taught=taught, since=frame.since, own=own)
    errors = {
        method: ERROR_MEMORY * layer.errors.get(method, 0) + np.mean((mask > 0.5) != (taught > 0.5))
        for method, mask in predicted.items()
    }
    mistakes = frame.since.carried(halved(taught - predicted[Method.STUDENT]))
    own = (layer.own + mistakes).clip(0, 1)
    return replace(layer, serial=serial, taught=taught, since=frame.since, own=own, errors=errors)


def _changed(earlier_rgb: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    difference = largest_difference(cv2.blur(earlier_rgb, (3, 3)), cv2.blur(rgb, (3, 3)))
    levels = cv2.dilate(difference, NEARBY).astype(np.float32)
    return cv2.blur(smoothstep(*UNCHANGED_LEVELS, levels), (3, 3))
