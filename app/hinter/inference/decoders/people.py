"""What the detectors share: suppression, distance from size, and a body's rough shape."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

import cv2
import numpy as np

from hinter.core.images import size_with_area
from hinter.core.instance import ARMS, FACE, HIPS, LEGS, SEEN, SHOULDERS, WRISTS, Instance, Layer
from hinter.inference.decoders.raw import Decoded, Raw
from hinter.inference.manifest import Output

MAX_OVERLAP = 0.5
MAX_INSTANCES = 20
SHAPE_PIXELS = 256 * 144
# An adult, in metres: the whole, and the spans between keypoints.
HEIGHT_M, WIDTH_M = 1.7, 0.58
SPANS_M = {(1, 2): 0.065, (3, 4): 0.16, SHOULDERS: 0.36, (5, 11): 0.52, (6, 12): 0.52}
HEAD_M, ARM_M, LEG_M = (0.09, 0.12), 0.11, 0.17


def survivors(boxes: np.ndarray, scores: np.ndarray, wanted: Output) -> list[int]:
    """Non-maximum suppression of centre, width and height boxes. The best comes first."""
    good = np.flatnonzero((scores >= wanted.min_score) & (boxes[:, 2:] > 0).all(axis=1))
    corners = np.hstack([boxes[good, :2] - boxes[good, 2:] / 2, boxes[good, 2:]])
    kept = cv2.dnn.NMSBoxes(corners.tolist(), scores[good].tolist(), 0, MAX_OVERLAP, top_k=1000)
    return good[list(kept)][:MAX_INSTANCES].tolist()


def person(
    raw: Raw, box: np.ndarray, score: float, keypoints: np.ndarray | None = None
) -> Instance:
    """From a centre, width and height box, and keypoints, in the input's pixels."""
    corners = raw.in_frame(box[:2] + box[2:] * [[-0.5], [0.5]]).clip(0, 1)
    width_px, height_px = (corners[1] - corners[0]) * raw.frame.size
    cut_off = corners[1, 1] > 0.97
    px_per_m = max(height_px / HEIGHT_M, width_px / WIDTH_M * cut_off, 1)
    if keypoints is not None:
        keypoints = np.column_stack([raw.in_frame(keypoints[:, :2]), keypoints[:, 2]])
        points = keypoints[:, :2] * raw.frame.size
        scales = sorted(
            np.linalg.norm(points[a] - points[b]) / span_m
            for (a, b), span_m in SPANS_M.items()
            if keypoints[[a, b], 2].min() > SEEN
        )
        # Turning away only shortens a span, so the longer ones are the truer.
        px_per_m = max(float(np.mean(scales[-2:])), 1) if scales else px_per_m
    distance_m = float(raw.frame.intrinsics.focal_px(raw.frame.size[0]) / px_per_m)
    return Instance(0, tuple(corners.ravel().tolist()), None, keypoints, distance_m, float(score))


def as_bodies(raw: Raw, people: Iterable[Instance]) -> Decoded:
    size = size_with_area(raw.frame.size, SHAPE_PIXELS)
    focal_px = raw.frame.intrinsics.focal_px(size[0])
    shaped = tuple(replace(one, mask=Layer(_body(one, size, focal_px))) for one in people)
    masks = (one.mask.confidence for one in shaped if one.mask)
    return Decoded(Layer(reduce(np.maximum, masks, np.zeros(size[::-1], np.float32))), shaped)


def as_boxes(raw: Raw, things: Iterable[Instance]) -> Layer:
    """Of a thing that is not a person, a detector tells no more shape than its box."""
    size = size_with_area(raw.frame.size, SHAPE_PIXELS)
    confidence = np.zeros(size[::-1], np.float32)
    for thing in things:
        (left, top), (right, bottom) = np.round(np.reshape(thing.box, (2, 2)) * size).astype(int)
        confidence[top:bottom, left:right] = 1
    return Layer(confidence)


def _body(one: Instance, size: tuple[int, int], focal_px: float) -> np.ndarray:
    canvas = np.zeros(size[::-1], np.uint8)
    px_per_m = min(focal_px / (one.distance_m or 1), 10.0 * max(size))
    (left, top), (right, bottom) = np.reshape(one.box, (2, 2)) * size
    head = np.multiply(HEAD_M, px_per_m)

    def oval(centre: np.ndarray | tuple[float, float], radii: np.ndarray) -> None:
        cv2.ellipse(
            canvas,
            (np.subtract(centre, 0.5).tolist(), (2 * radii).tolist(), 0),
            255,
            -1,
            cv2.LINE_AA,
        )

    def limb(start: np.ndarray, end: np.ndarray, width_m: float) -> None:
        ends = np.clip([start, end], -10_000, 10_000).astype(int).tolist()
        cv2.line(canvas, ends[0], ends[1], 255, max(round(width_m * px_per_m), 1), cv2.LINE_AA)

    if one.keypoints is None:
        middle, half = (left + right) / 2, min((right - left) / 2, 0.25 * px_per_m)
        oval((middle, top + head[1]), head)
        chest, end = top + 1.8 * head[1] + half, bottom - (0 if one.box[3] > 0.97 else half)
        limb(np.array([middle, chest]), np.array([middle, max(chest, end)]), 2 * half / px_per_m)
        return canvas / np.float32(255)
    points, seen = one.keypoints[:, :2] * size, one.keypoints[:, 2] > SEEN
    if seen[list(SHOULDERS)].all():
        for shoulder, hip in zip(SHOULDERS, HIPS, strict=True):
            points[hip] = points[hip] if seen[hip] else points[shoulder] + (0, 0.55 * px_per_m)
            limb(points[shoulder], points[hip], ARM_M)
        limb(points[SHOULDERS[0]], points[SHOULDERS[1]], ARM_M)
        torso = points[[*SHOULDERS, *HIPS]].clip(-10_000, 10_000).astype(np.int32)
        cv2.fillConvexPoly(canvas, cv2.convexHull(torso), 255, cv2.LINE_AA)
    if seen[FACE].any():
        face = points[FACE][seen[FACE]].mean(axis=0)
        oval(face, head)
        if seen[list(SHOULDERS)].all():
            limb(face, points[list(SHOULDERS)].mean(axis=0), ARM_M)
    for start, end in (pair for pair in ARMS + LEGS if seen[list(pair)].all()):
        hand = 0.25 * (points[end] - points[start]) * (end in WRISTS)
        limb(points[start], points[end] + hand, ARM_M if (start, end) in ARMS else LEG_M)
    return canvas / np.float32(255)
