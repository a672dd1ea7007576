"""When an object shows, how it comes and goes, and its keyed poses. All by the source's time."""

import bisect
import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from hinter.core.files import Record
from hinter.scene.motions import Length, Offset

Transition = Literal["none", "fade", "slide", "grow", "rise"]
Time = Annotated[float, Field(ge=0, le=1e7)]
MAX_KEYS = 500
SAME_TIME_S = 0.01


class Key(Record):
    time_s: Time
    position_m: tuple[Offset, Offset, Offset] = (0, 0, 0)
    rotation_deg: tuple[float, float, float] = (0, 0, 0)
    scale: Length = 1.0


class Span(NamedTuple):
    start_s: float = 0.0
    end_s: float = math.inf


class Presence(NamedTuple):
    """How far an object has come: 0 while it is away, and 1 once it is in its place."""

    share: float = 1.0
    transition: Transition = "none"
    is_leaving: bool = False


def presence(
    span: Span, entrance: Transition, exit: Transition, length_s: float, time_s: float
) -> Presence:
    """An entrance begins at the start, and an exit is over at the end."""
    if not span.start_s <= time_s + 1e-6 < span.end_s:
        return Presence(0.0)
    come = 1.0 if entrance == "none" else max(time_s - span.start_s, 0) / length_s
    left = 1.0 if exit == "none" else (span.end_s - time_s) / length_s
    if min(come, left) >= 1:
        return Presence()
    return Presence(
        1 - (1 - min(come, left)) ** 3, *((exit, True) if left < come else (entrance, False))
    )


def between(keys: Sequence[Key], time_s: float) -> Key:
    """It eases from each key to the next, and holds before the first and after the last."""
    after = bisect.bisect(keys, time_s, key=lambda key: key.time_s)
    if after in (0, len(keys)):
        return keys[max(after - 1, 0)]
    first, second = keys[after - 1], keys[after]
    along = (time_s - first.time_s) / (second.time_s - first.time_s)
    share = along * along * (3 - 2 * along)

    def mixed(start: tuple[float, ...], end: tuple[float, ...]) -> tuple[float, ...]:
        return tuple((start + np.subtract(end, start) * share).tolist())

    return first.model_copy(
        update={
            "position_m": mixed(first.position_m, second.position_m),
            "rotation_deg": mixed(first.rotation_deg, second.rotation_deg),
            "scale": first.scale * (second.scale / first.scale) ** share,
        }
    )
