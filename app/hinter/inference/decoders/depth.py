"""A depth map: in metres, or inverse and of unknown scale."""

import numpy as np

from hinter.core.instance import Layer
from hinter.inference.decoders.raw import Decoded, Raw
from hinter.inference.manifest import Output

FARTHEST = 40  # times the median


def decode(raw: Raw, wanted: Output) -> Decoded:
    values = raw.planes(wanted)[wanted.channels[0]]
    everywhere = Layer(np.ones_like(values), raw.box)
    if not wanted.inverse:
        return Decoded(Layer(everywhere.confidence, raw.box, np.maximum(values, 0.01)))
    sample = everywhere.over_frame(values)[::4, ::4]
    # Where most of the picture is sky, the median is zero.
    usual = max(float(np.median(sample)), 0.05 * float(sample.max()), 1e-9)
    distance_m = wanted.median_m / np.maximum(values / usual, 1 / FARTHEST)
    return Decoded(Layer(everywhere.confidence, raw.box, distance_m))
