"""Chooses the frames on which the network runs: more of them where flow leaves doubt."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hinter.clip.picks.interpolation import Interpolated, interpolated
from hinter.core.frame import Frame
from hinter.inference.sam2.crop import CropMask
from hinter.inference.sam2.tracker import Sam2Tracker, TrackedMask

KEYFRAME_EVERY_S = 0.27
# Beside a look-alike, the network keeps to the right thing only if both have moved little.
CAREFUL_EVERY_S = 0.085
CAREFUL_FOR_S = 0.25  # after it was last seen, since the network shows it only now and then
SWOLLEN = 1.4  # A mask that grows by this factor in one step may have taken in a look-alike.
LEAST_STRIDE = 4  # frames between the first keyframes, at any frame rate
RUNS_PER_FRAME = 0.3  # of the network, beyond which no keyframe is added
TOLERATED_DOUBT = 0.12


def followed(
    tracker: Sam2Tracker, frames: Sequence[Frame], first: CropMask, tick: Callable[[], None]
) -> list[CropMask]:
    """Returns the masks of all frames after the first, which may run backwards in time.

    `tick` is called once for each of them, as the work goes on.
    """
    images = [frame.image for frame in frames]
    steps = len(frames) - 1
    length_s = abs(frames[-1].time_s - frames[0].time_s)
    count = max(min(math.ceil(length_s / KEYFRAME_EVERY_S), round(steps / LEAST_STRIDE)), 1)
    planned = np.linspace(0, steps, count + 1).round().astype(int).tolist()
    careful_stride = max(round(steps * CAREFUL_EVERY_S / max(length_s, CAREFUL_EVERY_S)), 1)
    most_runs = tracker.runs + round(RUNS_PER_FRAME * steps)
    keyframes = {0: TrackedMask(first, next(iter(tracker.state.recent), None))}
    spans: dict[tuple[int, int], Interpolated] = {}

    def interpolate(start: int, end: int) -> None:
        ends = keyframes[start].mask, keyframes[end].mask
        spans[start, end] = interpolated(images[start : end + 1], *ends)

    start = 0
    careful_until = 0
    while start < steps:
        before = tracker.state
        end = next(index for index in planned if index > start)
        careful_end = min(start + careful_stride, end)
        if before.since_look_alike_s < CAREFUL_FOR_S or start < careful_until:
            end = careful_end
        found = tracker.follow(images[end], abs(frames[end].time_s - frames[start].time_s))
        has_swollen = 0 < SWOLLEN * keyframes[start].mask.area_px < found.mask.area_px
        if (found.has_look_alike or has_swollen) and end > careful_end:
            tracker.state = before
            careful_until = end
            continue
        keyframes[end] = found
        interpolate(start, end)
        for _ in range(start, end):
            tick()
        start = end

    while tracker.runs < most_runs:
        start, end = max(spans, key=lambda span: spans[span].doubt * len(spans[span].masks))
        if spans[start, end].doubt < TOLERATED_DOUBT:
            break
        middle = (start + end) // 2
        sides = keyframes[start], keyframes[end]
        carried = spans.pop((start, end)).masks[middle - start - 1]
        keyframes[middle] = tracker.between(images[middle], sides, carried.bounds)
        interpolate(start, middle)
        interpolate(middle, end)

    return [
        mask
        for start, end in sorted(spans)
        for mask in (*spans[start, end].masks, keyframes[end].mask)
    ]
