"""Independent logits, one channel a class."""

from functools import reduce

import cv2
import numpy as np

from hinter.core.instance import NO_CLASS, Layer
from hinter.inference.decoders.raw import Decoded, Raw
from hinter.inference.manifest import Output

FEW = 4


def decode(raw: Raw, wanted: Output) -> Decoded:
    planes = raw.planes(wanted)
    logit = reduce(cv2.max, (planes[channel] for channel in wanted.channels))
    confidence = confidence_from_logit(logit, raw.size)
    return Decoded(Layer(confidence, raw.box, labels=likeliest(raw, wanted, planes, floor=0.0)))


def confidence_from_logit(logit: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Scaling before the sigmoid keeps an edge's place between two coarse cells.
    odds_against = cv2.exp(cv2.resize(-logit, size).clip(-30, 30))
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def likeliest(raw: Raw, wanted: Output, planes: np.ndarray, floor: float) -> np.ndarray:
    key = "likeliest", wanted.output, floor
    if key not in raw.shared:
        top = planes.max(axis=0)
        if len(planes) > FEW:
            best = planes.argmax(axis=0).astype(np.uint16)
        else:  # numpy's argmax is slow along a short first axis
            best = np.zeros(top.shape, np.uint16)
            for label in range(len(planes) - 1, -1, -1):
                np.putmask(best, planes[label] == top, label)
        raw.shared[key] = np.where(top > floor, best, np.uint16(NO_CLASS))
    return raw.shared[key]
