"""Ultralytics segmenters: a detector's rows, then weights for the prototypes in another output."""

from dataclasses import replace

import numpy as np

from hinter.core.instance import Layer
from hinter.inference.decoders.people import person
from hinter.inference.decoders.raw import Decoded, MisfitError, Raw
from hinter.inference.decoders.sigmoid import confidence_from_logit
from hinter.inference.decoders.yolo_boxes import detections
from hinter.inference.manifest import Output

USUAL_PROTOTYPES = 32


def decode(raw: Raw, wanted: Output) -> Decoded:
    index = next((i for i, output in enumerate(raw.outputs) if np.ndim(output) == 4), None)
    if index is None:
        raise MisfitError("has no output of mask prototypes, which its manifest's decoder needs")
    prototypes = prototypes_in(raw.array(index))
    everyone, people = np.zeros(raw.size[::-1], np.float32), []
    for cell, score in detections(raw, wanted, len(prototypes)):
        logit = np.tensordot(cell[-len(prototypes) :], prototypes, 1)
        corners = np.round(cell[:2] + cell[2:4] * [[-0.5], [0.5]]).clip(0, raw.size).astype(int)
        inside = np.s_[corners[0, 1] : corners[1, 1], corners[0, 0] : corners[1, 0]]
        mask = np.zeros_like(everyone)
        mask[inside] = confidence_from_logit(logit, raw.size)[inside]
        np.maximum(everyone, mask, out=everyone)
        people.append(replace(person(raw, cell[:4], score), mask=Layer(mask, raw.box)))
    return Decoded(Layer(everyone, raw.box), tuple(people))


def prototypes_in(array: np.ndarray) -> np.ndarray:
    """As planes. A TFLite export holds its 32 channels last."""
    is_last = array.shape[3] == USUAL_PROTOTYPES != array.shape[1]
    return array[0].transpose(2, 0, 1) if is_last else array[0]
