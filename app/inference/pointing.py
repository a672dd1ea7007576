"""Works out an unknown model's class and scaling from one click on the sky or a person."""

from typing import NamedTuple

import numpy as np

from app.frame import Frame, resized, size_of
from app.inference.catalogue import DEFAULT_MODEL
from app.inference.loading import load_model
from app.inference.manifest import Manifest
from app.inference.model import Model
from app.inference.sketch import SCALINGS, Scaling, Sketch
from app.instance import NO_CLASS, Layer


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
    reference = load_model(DEFAULT_MODEL)(frame).layers.get(now.layer)
    scalings = [now.scaling] if sketch.scaling or not reference else [now.scaling, *SCALINGS]
    agreement = {}
    for scaling in dict.fromkeys(scalings):
        answers = now._replace(scaling=scaling)
        label = _label_at(model_for(sketch, answers)(frame).layers[now.layer], place)
        answers = answers._replace(label=now.label if label == NO_CLASS else label)
        found = model_for(sketch, answers)(frame).layers[now.layer].over_frame()
        truth = found if not reference else resized(reference.confidence, size_of(found))
        agreement[answers] = np.minimum(found, truth).sum() / (np.maximum(found, truth).sum() + 1)
    return max(agreement, key=agreement.__getitem__)


def _label_at(layer: Layer, place: tuple[float, float]) -> int:
    if layer.labels is None:
        return NO_CLASS
    labels = layer.over_frame(layer.labels)
    x, y = (np.clip(place, 0, 0.9999) * size_of(labels)).astype(int)
    return int(labels[y, x])
