"""Probabilities or alpha, already from 0 to 1."""

import cv2
import numpy as np

from hinter.core.instance import Layer
from hinter.inference.decoders.raw import Decoded, Raw
from hinter.inference.decoders.sigmoid import likeliest
from hinter.inference.manifest import Output


def decode(raw: Raw, wanted: Output) -> Decoded:
    planes = raw.planes(wanted)
    confidence = cv2.resize(np.clip(planes[list(wanted.channels)].sum(axis=0), 0, 1), raw.size)
    return Decoded(Layer(confidence, raw.box, labels=likeliest(raw, wanted, planes, floor=0.5)))
