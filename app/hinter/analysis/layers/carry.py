"""Moves a confidence from its own frame to another, along the motion of what it outlines."""

from functools import cached_property

import cv2
import numpy as np

from hinter.analysis.motion.flow import STILL_PX, enlarged, pixel_grid, sampled, spread
from hinter.analysis.motion.motion import Motion
from hinter.analysis.motion.warps import largest_move_px, turned
from hinter.core.images import half_size, halved, size_of
from hinter.core.layers import CarriedBy, LayerSpec

LAND_SPREAD, BODY_SPREAD = 1, 2  # halvings: a person moves more nearly as one piece
SUPPLE_AREA_PX = 350
SUPPLE_TRAVEL = 0.25  # of their own size
MAX_PEOPLE = 6
BORDER_PX = 1  # this far outside the frame still counts as seen
FAINT = 0.2
STILL = np.eye(3)


class Carry:
    """Chains the motion, not the mask, so that the mask is resampled once however old it is.

    Plain flow drags an outline over the ground that it uncovers. So only the flow of the thing
    itself (the land, or the person) is used, continued beyond its outline. NaN means unknown.
    """

    def __init__(self, spec: LayerSpec, confidence: np.ndarray, serial: int) -> None:
        self.serial = self._start = serial
        self._spec = spec
        self._confidence = confidence
        self._of_bodies = spec.carried_by is CarriedBy.BODIES
        self._is_empty = spec.is_mask and not confidence.max() > FAINT
        self.nobody = self._of_bodies and self._is_empty
        self._grid = pixel_grid(half_size(confidence))
        # A pixel now is turned, and then shifted, to its place in the confidence. While the camera
        # only turns, that is all: nothing is done per pixel.
        self._turn = STILL
        self._shift: np.ndarray | None = None
        self._carried: np.ndarray | None = None  # the confidence at `serial`, once it is asked for

    def step(self, motion: Motion | None, forward: bool = True) -> None:
        """To the next frame by its motion, or to the one before by this frame's."""
        self.serial += 1 if forward else -1
        if not motion or motion.turn is None or self.nobody:
            return
        self._carried = None
        turn = np.linalg.inv(motion.turn) if forward else motion.turn
        if self._is_empty or motion.flow is None:
            self._turn = self._turn @ turn
            return
        places = self._places(self._grid)
        own = self._own_flow(motion.flow, sampled(self._mover, places))
        back = cv2.perspectiveTransform(self._grid, turn)
        before = back - sampled(own, back - own) if forward else back + own
        self._shift = self._places(before) - self._grid
        self._turn = STILL

    def confidence(self) -> np.ndarray:
        if self._carried is None:
            self._carried = self._resampled()
        return self._carried

    def _resampled(self) -> np.ndarray:
        size = size_of(self._confidence)
        if self._shift is None:
            if self._turn is STILL or largest_move_px(self._turn, size_of(self._grid)) < STILL_PX:
                return self._confidence
            return turned(self._confidence, self._turn, 2, np.nan if self._spec.panoramic else None)
        shift = self._shift if self._turn is STILL else self._places(self._grid) - self._grid
        places = cv2.scaleAdd(enlarged(shift, size), 2.0, pixel_grid(size))
        moved = sampled(self._confidence, places)
        if self._spec.panoramic:  # a person at the border, by contrast, goes on beyond it
            last = tuple(side - 1 + BORDER_PX for side in size)
            moved[cv2.inRange(places, (-BORDER_PX, -BORDER_PX), last) == 0] = np.nan  # type: ignore[call-overload]
        return moved

    def _places(self, pixels: np.ndarray) -> np.ndarray:
        if self._turn is not STILL:
            pixels = cv2.perspectiveTransform(pixels, self._turn)
        if self._shift is None:
            return pixels
        return pixels + (self._shift if pixels is self._grid else sampled(self._shift, pixels))

    @cached_property
    def _mover(self) -> np.ndarray:
        coarse = cv2.patchNaNs(halved(self._confidence), 0.0)
        if self._spec.carried_by is CarriedBy.EVERYTHING:
            return np.ones_like(coarse)
        return coarse if self._of_bodies else 1 - coarse

    def _own_flow(self, flow: np.ndarray, mover: np.ndarray) -> np.ndarray:
        inside: np.ndarray = (mover > 0.5).view(np.uint8)
        if self._of_bodies:
            # Flow at the outline is half the background's.
            core = cv2.erode(inside, np.ones((3, 3), np.uint8))
            inside = core if core.any() else inside
            flow = _stiffened(flow, inside, abs(self.serial - self._start))
        levels = BODY_SPREAD if self._of_bodies else LAND_SPREAD
        own = spread(flow, inside.astype(np.float32), levels)
        own *= np.abs(own) > STILL_PX
        return enlarged(own, size_of(flow))


def _stiffened(flow: np.ndarray, people: np.ndarray, frames: int) -> np.ndarray:
    """Draws each person's flow toward its median, the sooner the smaller and faster they are.

    Small errors in the flow add up and stretch an outline, and a median cannot stretch it.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats(people)
    areas = stats[1:, cv2.CC_STAT_AREA]
    stiff = flow.copy()
    for index in np.argsort(-areas)[:MAX_PEOPLE]:
        own = labels == index + 1
        some = np.flatnonzero(own)[:: areas[index] // 200 + 1]
        moves = np.sort(flow.reshape(-1, 2)[some], axis=0)
        middle = moves[len(moves) // 2]
        travel = np.hypot(*middle) / (SUPPLE_TRAVEL * np.sqrt(areas[index]))
        supple = 1 - frames * (travel + 1 / (2 + (areas[index] / SUPPLE_AREA_PX) ** 2))
        blend = np.column_stack([np.eye(2) * max(supple, 0), middle * min(1 - supple, 1)])
        cv2.copyTo(cv2.transform(flow, blend), own.view(np.uint8), stiff)
    return stiff
