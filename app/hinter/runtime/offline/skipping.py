"""Lets the network skip an export's odd frames, where their neighbours' masks serve as well."""

from collections.abc import Iterator

import cv2

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.pipeline.intake import Inferred
from hinter.pipeline.pipeline import Pipeline

THUMBNAIL = (80, 45)
# A frame that differs so many times more from one neighbour than from the other is at a jump cut.
MOST_UNEVEN = 4.0
NOISE_LEVELS = 0.1  # of the mean difference between two thumbnails


def inferred_with_skips(pipeline: Pipeline, frames: Iterator[Frame]) -> Iterator[list[Inferred]]:
    """A frame that is skipped comes together with the next. Any other comes alone."""
    before: Frame | None = None  # It is set only if the next may be skipped.
    for frame in frames:
        try:
            after = next(frames, None) if before and frame.index % 2 else None
        except HinterError:
            yield [pipeline.infer(frame)]
            raise
        inferred = []
        if before and after and _lies_between(before, frame, after):
            inferred.append(pipeline.infer(frame, skips=True))
        elif after:
            yield [pipeline.infer(frame)]
        last = after or frame
        inferred.append(pipeline.infer(last))
        before = last if pipeline.may_skip_after(inferred[-1]) else None
        yield inferred


def _lies_between(before: Frame, frame: Frame, after: Frame) -> bool:
    if not (frame.continues(before) and after.continues(frame)):
        return False
    own = frame.image_at(THUMBNAIL)
    less, more = sorted(
        cv2.norm(own, other.image_at(THUMBNAIL), cv2.NORM_L1) / own.size
        for other in (before, after)
    )
    return more <= MOST_UNEVEN * (less + NOISE_LEVELS)
