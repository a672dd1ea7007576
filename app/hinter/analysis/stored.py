"""What passes over a whole file have found for one frame. It overrules the live analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.light.estimate import LightEstimate
from hinter.analysis.request import SolvedCamera


class StoredRotation(NamedTuple):
    """The camera, taken as one that only turns."""

    rotation: np.ndarray  # from the camera's axes to those of its shot's first frame
    origin: int  # which shot that is. It is negative, so that no live origin equals it
    lost: bool
    # The shot's first frame that shows a skyline, by which the pitch is guessed.
    first_skyline: FrameAnalysis | None


@dataclass(frozen=True, eq=False)
class StoredFrame:
    # By layer, each at its own size, as uint8 or float32.
    mattes: Mapping[str, np.ndarray] = field(default_factory=dict)
    rotation: StoredRotation | None = None
    solved: SolvedCamera | None = None
    light: LightEstimate | None = None  # It lacks the radiance, which the frame itself gives.
    pending: tuple[str, ...] = ()  # the titles of the passes that have yet to reach this frame
    is_final: bool = False  # Its mattes are true alpha, at the source's size.


NOTHING_STORED = StoredFrame()
