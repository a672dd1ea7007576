"""A map of class numbers. Classes are compared before any filtering, so none is invented."""

from functools import reduce

import numpy as np

from hinter.core.instance import Layer
from hinter.inference.decoders.raw import Decoded, Raw, misfit
from hinter.inference.manifest import Output


def decode(raw: Raw, wanted: Output) -> Decoded:
    array = raw.array(wanted.output)
    if np.squeeze(array).ndim != 2:
        raise misfit(array, "one map of labels")
    labels = np.squeeze(array).astype(np.uint16)  # −1, for "none", becomes NO_CLASS
    chosen = reduce(np.logical_or, (labels == one for one in wanted.channels)).astype(np.float32)
    return Decoded(Layer(chosen, raw.box, labels=labels, classes=wanted.channels))
