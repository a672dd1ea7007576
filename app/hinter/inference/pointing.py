"""Works out an unknown model's layer, class and input from one click on what it finds."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from hinter.core.frame import Frame
from hinter.core.images import resized, size_of
from hinter.core.instance import NO_CLASS, Layer
from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.inference.loading import load_model
from hinter.inference.manifest import Manifest
from hinter.inference.model import LoadedModel
from hinter.inference.sketch import SCALINGS, Sketch

Order = Literal["rgb", "bgr"]
# A wrong scaling often copes with one easy picture, so some are darkened, or seen from closer.
CHANGES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda image: image,
    lambda image: image // 2,
    lambda image: image[:, : image.shape[1] * 2 // 3 + 1],
    lambda image: image[:, ::-1] // 3,
    lambda image: image[image.shape[0] // 5 :, image.shape[1] // 3 :],
    lambda image: image // 2 + 100,
)
# A mask fits if its IoU is at least this, and beats a mask of everything by the margin.
MIN_AGREEMENT, MARGIN = 0.5, 0.1
BGR_MARGIN = 0.03  # Many models do nearly as well in either order, and RGB is the likelier.


class Normalisation(NamedTuple):
    """A model gets (level − mean) / std, for levels from 0 to 255."""

    mean: tuple[float, ...]
    std: tuple[float, ...]


USUAL = {name: Normalisation(**levels) for name, levels in SCALINGS.items()}
# Some training code standardises the levels and then divides them by 255 as well.
DIVIDED_TWICE = USUAL["imagenet"]._replace(
    std=tuple(round(255 * std) for std in USUAL["imagenet"].std)
)


class Answers(NamedTuple):
    layer: str
    label: int
    levels: Normalisation
    order: Order = "rgb"

    def manifest(self, sketch: Sketch, saved: Manifest | None = None) -> Manifest:
        """What they do not speak of stays as it was `saved`."""
        feed: dict[str, Any] = {**self.levels._asdict(), "order": self.order}
        reading = {self.layer: sketch.reading(self.layer, [self.label])}
        made = sketch.manifest("0..255", reading, **feed)
        if not saved:
            return made
        known = saved.layers.get(self.layer)
        changed = {} if known and known.channels[0] == self.label else made.layers
        kept = {name: one for name, one in saved.layers.items() if one not in changed.values()}
        return saved.edited(input=saved.input.edited(**feed), layers=kept | changed)


class Verdict(NamedTuple):
    answers: Answers
    fits: bool
    # The mean IoU with Hinter's own network. It is empty for a layer that that lacks.
    agreements: dict[Normalisation, float]


def answers_in(manifest: Manifest) -> Answers:
    """Gives those for its first layer."""
    layer, output = next(iter(manifest.layers.items()))
    feed = manifest.input
    return Answers(layer, output.channels[0], Normalisation(feed.mean, feed.std), feed.order)


def model_for(sketch: Sketch, answers: Answers) -> LoadedModel:
    return LoadedModel(answers.manifest(sketch), sketch.network)


def usual_levels(sketch: Sketch) -> dict[str, Normalisation]:
    return {name: USUAL[name] for name in ([sketch.scaling] if sketch.scaling else USUAL)}


def pointed_at(
    sketch: Sketch, frames: Sequence[Frame], place: tuple[float, float], now: Answers
) -> Verdict:
    """Finds the answers that fit a click on the first frame, at a place in fractions of it."""
    reference = load_model(DEFAULT_MODEL)
    known = reference(frames[0]).layers
    if now.layer not in known:  # There is nothing to compare with, so the input stays as it is.
        found = model_for(sketch, now)(frames[0]).layers[now.layer]
        label = _label_at(found, place)
        return Verdict(now if label is None else now._replace(label=label), True, {})
    there = (name for name, layer in known.items() if _at(layer, layer.confidence, place) > 0.5)
    now = now._replace(layer=next(there, now.layer))
    levels = [*usual_levels(sketch).values(), *[DIVIDED_TWICE] * (not sketch.scaling), now.levels]
    tried = [now._replace(levels=one, order="rgb") for one in dict.fromkeys(levels)]
    label = _best_label(sketch, tried, frames[0], place, known[now.layer])
    tried = [one._replace(label=now.label if label is None else label) for one in tried]
    return _best_input(sketch, tried, frames, reference)


def _best_label(
    sketch: Sketch, tried: Sequence[Answers], frame: Frame, place: tuple[float, float], own: Layer
) -> int | None:
    """A wrong input may see nonsense there, so the class that fits Hinter's own mask best wins."""
    merits: Counter[int] = Counter()
    for answers in [*tried, *(one._replace(order="bgr") for one in tried)]:
        layer = model_for(sketch, answers)(frame).layers[answers.layer]
        if (label := _label_at(layer, place)) is not None:
            found = (layer.over_frame(layer.labels) == label).astype(np.float32)
            merits[label] = max(merits[label], round(1000 * _iou(found, own)))
    return merits.most_common(1)[0][0] if merits else None


def _best_input(
    sketch: Sketch, tried: Sequence[Answers], frames: Sequence[Frame], reference: LoadedModel
) -> Verdict:
    name = tried[0].layer
    views = [
        Frame(np.ascontiguousarray(change(frame.image)), epoch=index)
        for index, (frame, change) in enumerate(zip(itertools.cycle(frames), CHANGES))
    ]
    truths = [reference(view).layers[name] for view in views]

    def agreement(answers: Answers) -> float:
        model = model_for(sketch, answers)
        masks = (model(view).layers[name].over_frame() for view in views)
        return float(np.mean(list(map(_iou, masks, truths))))

    of_everything = np.mean([np.mean(truth.confidence > 0.5) for truth in truths])
    enough = float(np.clip(of_everything + MARGIN, MIN_AGREEMENT, 1 - MARGIN))
    scores = {answers: agreement(answers) for answers in tried}
    best = max(scores, key=scores.__getitem__)
    for answers in [best] if scores[best] >= enough else tried:
        swapped = answers._replace(order="bgr")
        scores[swapped] = agreement(swapped)
        if scores[swapped] > scores[best] + BGR_MARGIN * (best.order == "rgb"):
            best = swapped
    shown = {one.levels: scores[one] for one in sorted(scores, key=scores.__getitem__)}
    # With nothing of the layer in view, an empty mask agrees whatever the input is.
    is_in_view = bool((truths[0].confidence > 0.5).any())
    return Verdict(best, is_in_view and scores[best] >= enough, shown)


def _iou(found: np.ndarray, truth: Layer) -> float:
    one = resized(found, size_of(truth.confidence)) > 0.5
    other = truth.confidence > 0.5
    return (np.count_nonzero(one & other) + 1) / (np.count_nonzero(one | other) + 1)


def _label_at(layer: Layer, place: tuple[float, float]) -> int | None:
    label = NO_CLASS if layer.labels is None else int(_at(layer, layer.labels, place))
    return None if label == NO_CLASS else label


def _at(layer: Layer, array: np.ndarray, place: tuple[float, float]) -> float:
    array = layer.over_frame(array)
    x, y = (np.clip(place, 0, 0.9999) * size_of(array)).astype(int)
    return float(array[y, x])
