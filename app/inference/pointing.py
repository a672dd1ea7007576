"""Works out an unknown model's layer, class and scaling from one click on the sky or a person."""

from typing import NamedTuple

import numpy as np

from app.core.frame import Frame
from app.core.images import resized, size_of
from app.core.instance import NO_CLASS, Layer
from app.inference.catalogue import DEFAULT_MODEL
from app.inference.loading import load_model
from app.inference.manifest import Manifest
from app.inference.model import Model
from app.inference.sketch import SCALINGS, Scaling, Sketch


class Answers(NamedTuple):
    layer: str
    label: int
    scaling: Scaling

    def manifest(self, sketch: Sketch) -> Manifest:
        return sketch.manifest(self.scaling, {self.layer: sketch.reading(self.layer, [self.label])})


def model_for(sketch: Sketch, answers: Answers) -> Model:
    return Model(answers.manifest(sketch), sketch.network)


def pointed_at(sketch: Sketch, frame: Frame, place: tuple[float, float], now: Answers) -> Answers:
    """`place` is in fractions of the frame. The right scaling agrees best with Hinter's network."""
    known = load_model(DEFAULT_MODEL)(frame).layers
    if now.layer in known:
        there = (name for name, layer in known.items() if _at(layer, layer.confidence, place) > 0.5)
        now = now._replace(layer=next(there, now.layer))
    reference = known.get(now.layer)
    scalings = [now.scaling] if sketch.scaling or not reference else [now.scaling, *SCALINGS]
    agreement = {}
    for scaling in dict.fromkeys(scalings):
        answers = now._replace(scaling=scaling)
        layer = model_for(sketch, answers)(frame).layers[now.layer]
        label = NO_CLASS if layer.labels is None else int(_at(layer, layer.labels, place))
        answers = answers._replace(label=now.label if label == NO_CLASS else label)
        found = model_for(sketch, answers)(frame).layers[now.layer].over_frame()
        truth = found if not reference else resized(reference.confidence, size_of(found))
        agreement[answers] = np.minimum(found, truth).sum() / (np.maximum(found, truth).sum() + 1)
    return max(agreement, key=agreement.__getitem__)


def _at(layer: Layer, array: np.ndarray, place: tuple[float, float]) -> float:
    array = layer.over_frame(array)
    x, y = (np.clip(place, 0, 0.9999) * size_of(array)).astype(int)
    return float(array[y, x])
