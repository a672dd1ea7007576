"""Ultralytics pose models: a detector's rows, then 17 keypoints of x, y and score."""

from app.inference.decoders.people import as_bodies, person
from app.inference.decoders.raw import Decoded, Raw
from app.inference.decoders.yolo_boxes import detections
from app.inference.manifest import Output

EXTRA = 17 * 3


def decode(raw: Raw, wanted: Output) -> Decoded:
    found = detections(raw, wanted, EXTRA, are_keypoints=True)
    return as_bodies(
        raw, (person(raw, c[:4], score, c[-EXTRA:].reshape(17, 3)) for c, score in found)
    )
