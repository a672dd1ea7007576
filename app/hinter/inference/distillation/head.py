"""What a student learns from its teacher's last few masks, and what that says of a new frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.images import size_of
from hinter.inference.distillation.features import FeatureMaps

SAMPLES = 1200  # of each lesson: a third inside the mask, a third around it, a third anywhere
HARD_SAMPLES = 400
AROUND = np.ones((15, 15), np.uint8)
EXEMPLARS = 192  # of each side, for the nearest-neighbour match
RIDGE, LOGITS_RIDGE = 0.02, 0.002  # of the total weight
NEWTON_STEPS = 5
MIN_SPREAD = 2.0  # levels: a channel that is nearly constant is not magnified into noise
COLOUR_BINS = 16


@dataclass(frozen=True, eq=False)
class Lesson:
    """Pixels that were sampled from one frame, with the teacher's confidence at each."""

    values: np.ndarray  # pixels × channels: the logits, the colour, and then the pyramid
    targets: np.ndarray

    @classmethod
    def sampled(cls, features: FeatureMaps, mask: np.ndarray, head: "Head | None") -> "Lesson":
        """With a `head`, the pixels that it gets wrong are the likeliest to be taken."""
        # Thin things are faint at this size, so the mask is split at the middle of its own range.
        inside = (mask > (mask.min() + mask.max()) / 2).view(np.uint8)
        around = cv2.dilate(inside, AROUND) - inside
        rng = np.random.default_rng(0)
        everywhere = np.arange(mask.size)
        pools = (np.flatnonzero(inside), np.flatnonzero(around), everywhere)
        chosen = np.concatenate(
            [rng.choice(pool if len(pool) else everywhere, SAMPLES // 3) for pool in pools]
        )
        if head:
            chances = head.errors(features, mask).ravel().astype(float) + 1e-3
            hard = rng.choice(mask.size, HARD_SAMPLES, p=chances / chances.sum())
            chosen = np.concatenate([chosen, hard])
        rows, columns = np.divmod(chosen, mask.shape[1])
        centres = (np.column_stack([columns, rows]) + 0.5) / size_of(mask)
        values = [_at(level, centres) for level in _levels(features)]
        return cls(np.hstack(values), mask.take(chosen))


class Head:
    """Four classifiers of pixels. The lessons come oldest first, and must show both sides."""

    def __init__(self, lessons: Sequence[Lesson], like: FeatureMaps) -> None:
        # Each lesson counts half as much as the next, by giving half as many of its pixels.
        thinned = [(lesson, 2**age) for age, lesson in enumerate(reversed(lessons))]
        values = np.vstack([lesson.values[::every] for lesson, every in thinned])
        targets = np.concatenate([lesson.targets[::every] for lesson, every in thinned])
        weights = np.full(len(targets), 1 / len(targets), np.float32)
        ends = np.cumsum([level.shape[2] for level in _levels(like)])
        self._channels = [slice(*pair) for pair in zip([0, *ends], ends, strict=False)]
        logits, colour, _, eighth, sixteenth, _ = self._channels
        self._mean = values.mean(axis=0)
        self._spread = values.std(axis=0) + MIN_SPREAD
        standard = (values - self._mean) / self._spread
        self._on_all = _logistic_regression(standard, targets, weights, RIDGE)
        self._on_logits = _logistic_regression(standard[:, logits], targets, weights, LOGITS_RIDGE)
        self._colour_odds = _colour_log_odds(values[:, colour].astype(np.uint8), targets, weights)
        self._matched = slice(eighth.start, sixteenth.stop)
        rng = np.random.default_rng(0)
        middle = (targets.min() + targets.max()) / 2
        sides = (np.flatnonzero(targets >= middle), np.flatnonzero(targets <= middle))
        chosen = np.concatenate([rng.choice(side, EXEMPLARS) for side in sides])
        self._exemplars = _unit(standard[chosen, self._matched])

    def log_odds(self, features: FeatureMaps) -> list[np.ndarray]:
        """Gives them by all the features, by `fast`'s own layers alone, and by colour alone."""
        levels = _levels(features)
        return [
            self._linear(self._on_all, levels),
            self._linear(self._on_logits, levels[:1]),
            self._colour_odds.take(_colour_bins(features.rgb)),
        ]

    def errors(self, features: FeatureMaps, mask: np.ndarray) -> np.ndarray:
        """Gives how wrong each pixel is, but for the outline, which cannot be told so finely."""
        found = 0.5 + 0.5 * np.tanh(self._linear(self._on_all, _levels(features)) / 2)
        outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
        return abs(found - mask) * (outline < 0.5)

    def similarities(self, features: FeatureMaps) -> np.ndarray:
        """Gives the cosine to the nearest exemplar inside and outside the mask, at stride 8."""
        _, eighth, sixteenth, _ = features.pyramid
        halves = np.array_split(sixteenth, 2, axis=2)  # OpenCV takes at most 128 channels
        both = np.dstack([eighth, *(cv2.resize(half, size_of(eighth)) for half in halves)])
        cells = both.reshape(-1, both.shape[2]) - self._mean[self._matched]
        cosines = self._exemplars @ _unit(cells / self._spread[self._matched]).T
        return cosines.reshape(2, EXEMPLARS, *eighth.shape[:2]).max(axis=1).transpose(1, 2, 0)

    def _linear(self, fit: np.ndarray, levels: Sequence[np.ndarray]) -> np.ndarray:
        """Each level is reduced to one channel at its own size, and only that is enlarged."""
        count = len(fit) - 1
        slopes = fit[:count] / self._spread[:count]
        total = np.full(levels[0].shape[:2], fit[count] - slopes @ self._mean[:count], np.float32)
        for level, channels in zip(levels, self._channels, strict=False):
            part = level.reshape(-1, level.shape[2]).astype(np.float32) @ slopes[channels]
            total += cv2.resize(part.reshape(level.shape[:2]), size_of(total))
        return total


def first_lesson(features: FeatureMaps, mask: np.ndarray) -> Lesson:
    """A draft of the head shows which look-alikes the lesson must include."""
    return Lesson.sampled(features, mask, Head([Lesson.sampled(features, mask, None)], features))


def _levels(features: FeatureMaps) -> list[np.ndarray]:
    return [features.logits, features.rgb, *features.pyramid]


def _at(level: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Samples bilinearly, at fractions of the frame. OpenCV's remap takes too few channels."""
    last = np.subtract(size_of(level), 1)
    places = (centres * size_of(level) - 0.5).clip(0, last)
    first = places.astype(int)
    (left, top), (right, bottom) = first.T, np.minimum(first + 1, last).T
    across, down = (places - first).astype(np.float32).T[..., None]
    upper = level[top, left] * (1 - across) + level[top, right] * across
    lower = level[bottom, left] * (1 - across) + level[bottom, right] * across
    return upper * (1 - down) + lower * down


def _logistic_regression(
    values: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float
) -> np.ndarray:
    """Gives the slopes and then the intercept, by Newton's method."""
    design = np.column_stack([values, np.ones(len(values), np.float32)])
    penalty = np.full(design.shape[1], ridge, np.float32)
    penalty[-1] = ridge / 100
    fit = np.zeros_like(penalty)
    for _ in range(NEWTON_STEPS):
        found = 0.5 + 0.5 * np.tanh(design @ fit / 2)
        gradient = (weights * (found - targets)) @ design + penalty * fit
        scaled = design * np.sqrt(weights * found * (1 - found))[:, None]
        hessian = scaled.T @ scaled + np.diag(penalty)
        fit -= cv2.solve(hessian, gradient[:, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel()
    return fit


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-6)[:, None]


def _colour_bins(rgb: np.ndarray) -> np.ndarray:
    coarse = (rgb // (256 // COLOUR_BINS)).astype(np.uint16)
    return (coarse[..., 0] * COLOUR_BINS + coarse[..., 1]) * COLOUR_BINS + coarse[..., 2]


def _colour_log_odds(rgb: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sides = []
    for share in (targets, 1 - targets):
        counts = np.bincount(_colour_bins(rgb), weights * share, COLOUR_BINS**3)
        cube = counts.reshape((COLOUR_BINS,) * 3)
        for axis in range(3):  # a little light comes and goes
            cube = cube + 0.3 * (np.roll(cube, 1, axis) + np.roll(cube, -1, axis))
        sides.append(cube.ravel() / (cube.sum() + 1e-9) + 2e-4)
    return np.log(sides[0] / sides[1]).astype(np.float32)
