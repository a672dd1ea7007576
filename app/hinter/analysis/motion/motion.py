"""What changed from one frame to the next: the camera's rotation, the flow, or everything."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np

from hinter.analysis.motion.flow import Flow
from hinter.analysis.working_image import WorkingImage
from hinter.core.images import halved, size_of

CUT_NCC = 0.45  # correlation with the last picture, at the best shift
BLANK = 3.0  # grey levels of deviation


@dataclass(frozen=True, eq=False)
class Motion:
    """`turn` and `flow` lead from the last frame to this one, at half the working image's size."""

    rotation: np.ndarray  # first camera from this one
    lost: bool = False
    rebased: bool = False  # rotations from here on do not line up with earlier ones
    adrift: bool = False  # it goes on after a gap that nothing bridged, so by an unknown turn
    cut: bool = False  # the picture has nothing in common with the last one
    turn: np.ndarray | None = None  # the homography of the camera's rotation
    find_flow: Callable[[], np.ndarray | None] | None = None

    @cached_property
    def flow(self) -> np.ndarray | None:
        """What moves besides the turn. It is found when it is first needed, which may be never."""
        return self.find_flow() if self.find_flow else None


class PictureComparer:
    """Compares each picture with the last one that was not blank."""

    def __init__(self) -> None:
        self._flow = Flow()
        self._last: tuple[np.ndarray, Motion] | None = None

    def completed(
        self, motion: Motion, working: WorkingImage, with_flow: bool, is_rigid: bool
    ) -> Motion:
        """Adds the cut, or the turn and the flow, to what the camera tracker knows."""
        after = halved(working.grey)
        if motion.lost and cv2.meanStdDev(after)[1].item() < BLANK:
            return motion
        last = self._last
        self._last = after, motion
        if not last:
            return motion
        before, earlier = last
        turn = np.eye(3)
        if not (earlier.lost or motion.lost or motion.rebased):
            lens = working.projection.resized(size_of(after))
            turn = lens.homography(motion.rotation, earlier.rotation)
        elif _best_ncc(before, after) < CUT_NCC:
            return replace(motion, cut=True)
        find_flow = partial(self._flow.beyond, turn, before, after, is_rigid) if with_flow else None
        return replace(motion, turn=turn, find_flow=find_flow)


def _best_ncc(before: np.ndarray, after: np.ndarray) -> float:
    """Of the middle of one picture, at any shift in the other."""
    before, after = (halved(halved(picture)) for picture in (before, after))
    top, left = (side // 6 for side in before.shape)
    middle = before[top:-top, left:-left]
    return float(cv2.matchTemplate(after, middle, cv2.TM_CCOEFF_NORMED).max())
