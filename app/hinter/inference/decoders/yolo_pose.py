"""Ultralytics pose models: a detector's rows, then 17 keypoints of x, y and score."""

from hinter.inference.decoders.people import as_bodies, person
from hinter.inference.decoders.raw import Decoded, Raw
from hinter.inference.decoders.yolo_boxes import detections
from hinter.inference.manifest import Output

EXTRA = 17 * 3


def decode(raw: Raw, wanted: Output) -> Decoded:
    found = detections(raw, wanted, EXTRA, are_keypoints=True)
    return as_bodies(
        raw, (person(raw, c[:4], score, c[-EXTRA:].reshape(17, 3)) for c, score in found)
    )
