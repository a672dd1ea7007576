"""MoveNet SinglePose: 17 keypoints of y, x and score, from 0 to 1."""

import numpy as np

from hinter.core.instance import SEEN
from hinter.inference.decoders.people import as_bodies, person
from hinter.inference.decoders.raw import Decoded, Raw, misfit
from hinter.inference.manifest import Output

BEST = 7  # keypoints that make the score, since a webcam sees no legs


def decode(raw: Raw, wanted: Output) -> Decoded:
    array = raw.array(wanted.output)
    if array.size != 17 * 3:
        raise misfit(array, "17 keypoints")
    keypoints = array.reshape(17, 3)[:, [1, 0, 2]] * (*raw.size, 1)
    score, seen = np.sort(keypoints[:, 2])[-BEST:].mean(), keypoints[keypoints[:, 2] > SEEN, :2]
    if score < wanted.min_score or len(seen) < 3:
        return as_bodies(raw, ())
    box = np.concatenate([(seen.min(axis=0) + seen.max(axis=0)) / 2, 1.15 * np.ptp(seen, axis=0)])
    return as_bodies(raw, [person(raw, box, score, keypoints)])
