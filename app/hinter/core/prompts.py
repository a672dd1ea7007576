"""What a user says to pick a real thing: clicks and boxes, each on one frame."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from hinter.core.files import Record

Fraction = Annotated[float, Field(ge=0, le=1)]
CANDIDATES = 3  # the masks that one click may mean


class Prompt(Record):
    """A click, or with `corner` a box. Places are fractions of the unmirrored frame."""

    point: tuple[Fraction, Fraction]
    corner: tuple[Fraction, Fraction] | None = None  # the box's bottom right; `point` is top left
    inside: bool = True  # A click that is not inside says that its pixel is no part of the thing.
    time_s: float = Field(0.0, ge=0)
    # Which of a first click's masks is meant, from the whole thing to its smallest part.
    candidate: int = Field(0, ge=0, lt=CANDIDATES)

    @model_validator(mode="after")
    def _has_an_area(self) -> Self:
        if self.corner and not (self.point[0] < self.corner[0] and self.point[1] < self.corner[1]):
            raise ValueError("a box's corner must lie to the right of its point, and below it")
        return self


def latest_round(prompts: Sequence[Prompt]) -> tuple[Prompt, ...]:
    """Returns the last prompt, with those right before it that are on the same frame."""
    same = itertools.takewhile(lambda one: one.time_s == prompts[-1].time_s, reversed(prompts))
    return tuple(same)[::-1]
