"""What changed from one frame to the next: the camera's rotation, the flow, or everything."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from hinter.analysis.motion.flow import Flow
from hinter.analysis.motion.keyframe import StaticMask
from hinter.analysis.motion.rotation import RotationTracker
from hinter.analysis.working_image import WorkingImage
from hinter.core.images import halved, size_of

CUT_LIKENESS = 0.45  # correlation with the last picture, at the best shift
FLAT = 3.0  # grey levels of deviation


@dataclass(frozen=True, eq=False)
class Motion:
    """`turn` and `flow` lead from the last frame to this one, at half the working image's size."""

    rotation: np.ndarray  # first camera from this one
    lost: bool = False
    rebased: bool = False  # rotations from here on do not line up with earlier ones
    cut: bool = False  # the picture has nothing in common with the last one
    turn: np.ndarray | None = None  # the homography of the camera's rotation
    flow: np.ndarray | None = None  # what moves besides
    adrift: bool = False  # it goes on after a gap that nothing bridged, so by an unknown turn


class MotionTracker:
    """Follows one epoch."""

    def __init__(self) -> None:
        self._rotation = RotationTracker()
        self._flow = Flow()
        self._working: WorkingImage | None = None
        self._before: np.ndarray | None = None  # the last picture that was not blank
        self._earlier = Motion(np.eye(3))  # and its motion

    def learn(self, land: StaticMask) -> None:
        self._rotation.learn(land)

    def forget(self) -> None:
        """For a change of lens, which the keyframes do not survive."""
        self._rotation.forget()

    def track(
        self, working: WorkingImage, with_flow: bool = True, expected: np.ndarray | None = None
    ) -> Motion:
        """An `expected` turn is taken on trust, and flow finds what it misses."""
        tracker = self._rotation
        if working is self._working:
            return Motion(tracker.rotation, tracker.lost, adrift=tracker.adrift)
        self._working, was_lost = working, tracker.lost
        if expected is None:
            tracker.update(working)
        else:
            tracker.turn_by(expected)
        motion = Motion(tracker.rotation, tracker.lost, tracker.rebased, adrift=tracker.adrift)
        before, after = self._before, halved(working.grey)
        if tracker.lost and cv2.meanStdDev(after)[1].item() < FLAT:
            return motion
        earlier, self._earlier, self._before = self._earlier, motion, after
        if before is None:
            return motion
        turn = np.eye(3)
        if not (earlier.lost or motion.lost or motion.rebased):
            lens = working.projection.resized(size_of(after))
            turn = lens.homography(motion.rotation, earlier.rotation)
        elif _likeness(before, after) < CUT_LIKENESS:
            if not was_lost:  # after a gap, by contrast, the known views may well return
                tracker.forget()
            return replace(motion, cut=True)
        flow = self._flow.beyond(turn, before, after, tracker.rigid) if with_flow else None
        return replace(motion, turn=turn, flow=flow)


def _likeness(before: np.ndarray, after: np.ndarray) -> float:
    before, after = halved(halved(before)), halved(halved(after))
    top, left = before.shape[0] // 6, before.shape[1] // 6
    middle = before[top:-top, left:-left]
    return float(cv2.matchTemplate(after, middle, cv2.TM_CCOEFF_NORMED).max())
