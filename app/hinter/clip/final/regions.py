"""Where in the picture something virtual lies, for each stretch of a clip."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

CELLS = 16  # along each side of the frame
STRETCH_BYTES = CELLS * CELLS // 8


@dataclass(frozen=True)
class Regions:
    """It is part of a pass's key, so it is kept as bytes: one bit for each cell of each stretch."""

    bits: bytes

    @classmethod
    def of(cls, covered: Mapping[int, np.ndarray]) -> Self:
        """Takes each stretch's cells. Neighbouring frames steady a matte, so those count too."""
        cells = np.zeros((max(covered, default=0) + 2, CELLS, CELLS), bool)
        for number, own in covered.items():
            cells[max(number - 1, 0) : number + 2] |= own
        return cls(np.packbits(cells).tobytes())

    def at(self, number: int) -> np.ndarray:
        """Gives a small picture of bytes, which are 1 where a matte is wanted."""
        own = self.bits[number * STRETCH_BYTES :][:STRETCH_BYTES]
        return np.unpackbits(np.frombuffer(own.ljust(STRETCH_BYTES, b"\0"), np.uint8)).reshape(
            CELLS, CELLS
        )


def unbroken(numbers: Mapping[int, object]) -> Iterator[tuple[int, int]]:
    """Gives the first and the last of each run of consecutive keys."""
    for _, run in itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        inside = [number for _, number in run]
        yield inside[0], inside[-1]
