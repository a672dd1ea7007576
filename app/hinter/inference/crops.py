"""Runs a model on each of some boxes, and pastes what it finds back into the frame."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from hinter.core.frame import Frame
from hinter.core.images import resized, size_with_area
from hinter.core.instance import Instance, Layer
from hinter.core.layers import PERSON
from hinter.core.trace import TraceSpan
from hinter.inference.result import Result

MARGIN = 0.12  # of the box's size
MAX_CROPS = 8
PIXELS = 512 * 288


def on_crops(
    run: Callable[[Frame], Result],
    frame: Frame,
    boxes: Sequence[Instance],
    model: str,
    names: Iterable[str],
) -> Result:
    size = size_with_area(frame.size, PIXELS)
    wholes = {name: np.zeros(size[::-1], np.float32) for name in names}
    instances: list[Instance] = []
    spans: list[TraceSpan] = []
    for one in boxes[:MAX_CROPS]:
        corners = np.reshape(one.box, (2, 2))
        corners = (corners + (corners[1] - corners[0]) * [[-MARGIN], [MARGIN]]).clip(0, 1)
        (left, top), (right, bottom) = cells = np.round(corners * size).astype(int)
        (x0, y0), (x1, y1) = np.round(cells / size * frame.size).astype(int)
        if x1 <= x0 or y1 <= y0:
            continue
        result = run(replace(frame, image=frame.image[y0:y1, x0:x1]))
        spans += result.spans
        for name, whole in wholes.items():
            own = np.zeros_like(whole)
            shape = (int(right - left), int(bottom - top))
            own[top:bottom, left:right] = resized(result.layers[name].over_frame(), shape)
            np.maximum(whole, own, out=whole)
            one = replace(one, mask=Layer(own)) if name == PERSON else one
        instances.append(one)
    layers = {name: Layer(whole) for name, whole in wholes.items()}
    return Result(frame, model, layers, tuple(instances), tuple(spans))
