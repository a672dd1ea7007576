"""A map of class numbers. Classes are compared before any filtering, so none is invented."""

import numpy as np

from app.inference.decoders.raw import Decoded, Raw, misfit
from app.inference.manifest import Output
from app.instance import NO_CLASS, Layer


def decode(raw: Raw, wanted: Output) -> Decoded:
    array = raw.array(wanted.output)
    if np.squeeze(array).ndim != 2:
        raise misfit(array, "one map of labels")
    labels = np.squeeze(array).astype(np.int32, copy=False).view(np.uint32)
    labels = np.minimum(labels, NO_CLASS).astype(np.uint16)  # a negative label is no class
    chosen = np.isin(labels, wanted.channels, kind="sort").astype(np.float32)
    return Decoded(Layer(chosen, raw.box, labels=labels, classes=wanted.channels))
