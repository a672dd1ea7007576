"""Works out an unknown model's layer, class and scaling from one click on the sky or a person."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hinter.core.frame import Frame
from hinter.core.images import resized, size_of
from hinter.core.instance import NO_CLASS, Layer
from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.inference.loading import load_model
from hinter.inference.manifest import Manifest
from hinter.inference.model import LoadedModel
from hinter.inference.sketch import SCALINGS, Scaling, Sketch

CHANGES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda image: image,
    lambda image: image // 2,
    lambda image: image[:, : image.shape[1] * 2 // 3 + 1],
    lambda image: image[:, ::-1] // 3,
    lambda image: image[image.shape[0] // 5 :, image.shape[1] // 3 :],
    lambda image: image // 2 + 100,
)


class Answers(NamedTuple):
    layer: str
    label: int
    scaling: Scaling

    def manifest(self, sketch: Sketch, saved: Manifest | None = None) -> Manifest:
        """What they do not speak of stays as it was `saved`."""
        made = sketch.manifest(self.scaling, {self.layer: sketch.reading(self.layer, [self.label])})
        if not saved:
            return made
        known = saved.layers.get(self.layer)
        changed = {} if known and known.channels[0] == self.label else made.layers
        kept = {name: one for name, one in saved.layers.items() if one not in changed.values()}
        feed = saved.input.edited(**SCALINGS[self.scaling])
        return saved.edited(input=feed, layers=kept | changed)


def answers_in(manifest: Manifest) -> Answers:
    """For its first layer."""
    (layer, output), feed = next(iter(manifest.layers.items())), manifest.input
    same = (name for name, one in SCALINGS.items() if one == {"mean": feed.mean, "std": feed.std})
    return Answers(layer, output.channels[0], next(same, "imagenet"))


def model_for(sketch: Sketch, answers: Answers) -> LoadedModel:
    return LoadedModel(answers.manifest(sketch), sketch.network)


def pointed_at(sketch: Sketch, frame: Frame, place: tuple[float, float], now: Answers) -> Answers:
    """The layer and the class at a place, in fractions of the frame.

    A wrong scaling may see nonsense there, so the class that fits Hinter's own mask best wins.
    """
    known = load_model(DEFAULT_MODEL)(frame).layers
    if now.layer in known:
        there = (name for name, layer in known.items() if _at(layer, layer.confidence, place) > 0.5)
        now = now._replace(layer=next(there, now.layer))
    merits: Counter[int] = Counter()
    for scaling in scalings_of(sketch):
        layer = model_for(sketch, now._replace(scaling=scaling))(frame).layers[now.layer]
        label = NO_CLASS if layer.labels is None else int(_at(layer, layer.labels, place))
        if label != NO_CLASS and layer.labels is not None:
            found = (layer.over_frame(layer.labels) == label).astype(np.float32)
            fit = _overlaps(found, known[now.layer]) if now.layer in known else (1, 1)
            merits[label] = max(merits[label], round(1000 * fit[0] / (fit[1] + 1)))
    return now._replace(label=merits.most_common(1)[0][0]) if merits else now


def scalings_of(sketch: Sketch) -> list[Scaling]:
    return [sketch.scaling] if sketch.scaling else list(SCALINGS)


def agreements(sketch: Sketch, frames: Sequence[Frame], answers: Answers) -> dict[Scaling, float]:
    """Each scaling's mean IoU with Hinter's own network. It is empty for a layer that that lacks.

    A wrong scaling often copes with one easy picture, so some are darkened, or seen from closer.
    """
    reference = load_model(DEFAULT_MODEL)
    if answers.layer not in reference.layers:
        return {}
    views = [
        Frame(np.ascontiguousarray(change(frame.image)), epoch=index)
        for index, (frame, change) in enumerate(zip(itertools.cycle(frames), CHANGES))
    ]
    truths = [reference(view).layers[answers.layer] for view in views]
    found = {}
    for scaling in scalings_of(sketch):
        model = model_for(sketch, answers._replace(scaling=scaling))
        masks = (model(view).layers[answers.layer].over_frame() for view in views)
        both, either = np.transpose(list(map(_overlaps, masks, truths)))
        found[scaling] = float(np.mean((both + 1) / (either + 1)))
    return found


def _overlaps(found: np.ndarray, truth: Layer) -> tuple[int, int]:
    """How many pixels are in both, and in either."""
    one, other = resized(found, size_of(truth.confidence)) > 0.5, truth.confidence > 0.5
    return int(np.count_nonzero(one & other)), int(np.count_nonzero(one | other))


def _at(layer: Layer, array: np.ndarray, place: tuple[float, float]) -> float:
    array = layer.over_frame(array)
    x, y = (np.clip(place, 0, 0.9999) * size_of(array)).astype(int)
    return float(array[y, x])
