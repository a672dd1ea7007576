"""Logits of classes that exclude each other."""

import cv2
import numpy as np

from hinter.core.instance import Layer
from hinter.inference.decoders.raw import Decoded, Raw
from hinter.inference.decoders.sigmoid import confidence_from_logit
from hinter.inference.manifest import Output

CHUNK = 200_000  # values at a time: 151 classes at full size would not stay in the cache


def decode(raw: Raw, wanted: Output) -> Decoded:
    planes, key = raw.planes(wanted), ("softmax", wanted.output)
    if key not in raw.shared:
        rows = max(CHUNK // planes[:, 0].size, 1)
        chunks = [_summed(planes[:, top : top + rows]) for top in range(0, planes.shape[1], rows)]
        raw.shared[key] = [np.concatenate(part) for part in zip(*chunks, strict=True)]
    labels, peak, rest = raw.shared[key]
    # The winner is kept apart from the rest, so that a sure pixel does not cancel to nothing.
    channels = np.array(sorted(set(wanted.channels)))
    wins = labels == channels[:, None, None]
    chosen = np.where(wins, 0, np.exp(np.maximum(planes[channels] - peak, -60))).sum(axis=0)
    won = wins.any(axis=0)
    odds = (chosen + won + 1e-12) / (np.maximum(rest - chosen, 0) + ~won + 1e-12)
    return Decoded(Layer(confidence_from_logit(np.log(odds), raw.size), raw.box, labels=labels))


def _summed(planes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pixel: the winning class, its logit, and the others' weight relative to it."""
    logits = np.ascontiguousarray(planes.transpose(1, 2, 0)).reshape(-1, len(planes))
    winners = np.arange(len(logits)), logits.argmax(axis=1)
    peak = logits[winners]
    weights = cv2.exp(np.maximum(logits - peak[:, None], -60))
    weights[winners] = 0
    rest = cv2.reduce(weights, 1, cv2.REDUCE_SUM)
    shape = planes.shape[1:]
    return winners[1].astype(np.uint16).reshape(shape), peak.reshape(shape), rest.reshape(shape)
