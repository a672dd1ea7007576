"""One layer's mask through time: late results in, a confidence for the current frame out."""

from collections import deque
from copy import copy
from typing import NamedTuple

import numpy as np

from hinter.analysis.layers.appearance import Appearance
from hinter.analysis.layers.carry import Carry
from hinter.analysis.layers.extend import extended
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.panorama import Panorama
from hinter.analysis.layers.steady import Stillness, steadied
from hinter.analysis.layers.steps import MaskSteps
from hinter.analysis.motion.history import MotionHistory, TrackedFrame
from hinter.core.camera import Projection
from hinter.core.layers import CarriedBy, LayerSpec

TRUSTED_FRAMES = 2  # for which a person's carry goes unchecked
TRUSTED_SHARE = 0.03  # of their area. A carry that changes a mask less cannot have lost them.
FRESH_FRAMES = 6


class LayerResult(NamedTuple):
    serial: int
    captured_s: float
    rotation: np.ndarray | None  # None if tracking was lost
    raw: Mask
    confidence: np.ndarray  # at the working image's size
    image: np.ndarray | None = None
    taught_at: int | None = None  # of a student's mask: the serial of its teacher's


class LayerHistory:
    """`catch_up` bounds the frames that a result is carried in one go, so no frame takes long."""

    def __init__(self, spec: LayerSpec, timeline: MotionHistory, catch_up: int) -> None:
        self.shown: LayerResult | None = None
        self._spec = spec
        self._timeline = timeline
        self._catch_up = catch_up
        self._ahead: deque[LayerResult] = deque()
        self._incoming: tuple[LayerResult, Carry] | None = None
        self._carry: Carry | None = None
        self._appearance: Appearance | None = None  # of the person in `shown`
        self._backward: dict[int, Carry] = {}
        self._panorama = Panorama()
        self._valid_from = 0
        self._checked_at = 0

    @property
    def oldest_needed(self) -> float:
        carries = (self._carry, self._incoming and self._incoming[1])
        serials = [carry.serial for carry in carries if carry] + [s.serial for s in self._ahead]
        return min(serials, default=np.inf)

    @property
    def catching_up(self) -> bool:
        return self._incoming is not None

    @property
    def has_news(self) -> bool:
        return self.catching_up or bool(self._ahead)

    def add(self, result: LayerResult) -> None:
        self._ahead.append(result)

    def is_fresh(self, serial: int) -> bool:
        """Whether that frame's confidence comes from a recent result of the same shot."""
        if not (self._carry and self.shown) or self._incoming:
            return False
        return self.shown.serial >= max(serial - FRESH_FRAMES, self._valid_from)

    def replace_carry(self, confidence: np.ndarray, serial: int) -> None:
        """Takes a confidence that was checked against that frame, to carry it on if need be."""
        self._carry = Carry(self._spec, confidence, serial)
        self._checked_at = serial

    def at(
        self, tracked: TrackedFrame, stillness: Stillness, wanted: MaskSteps
    ) -> np.ndarray | None:
        """The confidence, at the working image's size. Frames must come in order."""
        motion = tracked.motion
        lens = tracked.working.projection
        if tracked.serial > self._valid_from and (motion.cut or motion.rebased):
            self._panorama = Panorama()
            if motion.cut:
                self._valid_from = tracked.serial
                self._carry = None
                self._incoming = None
        if self._carry:
            self._advance(self._carry, tracked.serial, wanted)
        while self._ahead and self._ahead[0].serial <= tracked.serial:
            self._take(self._ahead.popleft(), lens)
        if self._incoming:
            result, carry = self._incoming
            self._advance(carry, min(tracked.serial, carry.serial + self._catch_up), wanted)
            if carry.serial == tracked.serial:
                self._adopt(result, carry, stillness if wanted.steady else None)

        confidence = self._carry.confidence() if self._carry else None
        if wanted.carry and confidence is not None and self._spec.carried_by is CarriedBy.BODIES:
            confidence = self._checked(confidence, tracked)
        if wanted.carry and self._ahead:
            confidence = self._met_from_ahead(confidence, tracked.serial)
        if confidence is None and self.shown:  # after a cut: no sky, nobody, and all depth is near
            return np.full(tracked.working.grey.shape, not self._spec.is_mask, np.float32)
        if confidence is None:
            return None
        if self._spec.panoramic and np.isnan(confidence.sum()):
            if wanted.panorama and not motion.lost:
                confidence = self._panorama.fill(confidence, motion.rotation, lens)
            if wanted.extend:
                return extended(confidence, tracked.working.rgb)
            return np.nan_to_num(confidence)
        return confidence

    def _take(self, result: LayerResult, lens: Projection) -> None:
        seen_at = result.serial if result.taught_at is None else result.taught_at
        if seen_at < self._valid_from:  # The model has not seen this shot yet.
            self.shown = result
            return
        self._incoming = result, Carry(self._spec, result.confidence, result.serial)
        self._backward = {}
        if self._spec.panoramic and result.rotation is not None:
            self._panorama.paint(result.confidence, result.rotation, lens)

    def _advance(self, carry: Carry, serial: int, wanted: MaskSteps) -> None:
        while carry.serial < serial:
            carry.step(self._timeline.get(carry.serial + 1) if wanted.carry else None)

    def _adopt(self, result: LayerResult, carry: Carry, stillness: Stillness | None) -> None:
        if self.shown and result.serial < self.shown.serial:  # It takes a student's place again.
            stillness = None
        if stillness and self._carry and self.shown and not (self._carry.nobody and carry.nobody):
            moved = stillness.moved_since(self.shown.serial)
            frames = result.serial - self.shown.serial
            drifted = max(result.serial - max(self.shown.serial, self._checked_at), 1)
            blend = steadied(self._carry.confidence(), carry.confidence(), moved, frames, drifted)
            carry = Carry(self._spec, blend, carry.serial)
        self.shown = result
        self._carry = carry
        self._incoming = None
        self._appearance = None

    def _checked(self, carried: np.ndarray, tracked: TrackedFrame) -> np.ndarray:
        stale = self.shown
        if not (stale and self._carry) or stale.image is None or self._carry.nobody:
            return carried
        if tracked.serial - stale.serial <= TRUSTED_FRAMES or stale.image is tracked.frame.image:
            return carried
        was_inside = stale.confidence > 0.5
        moved = np.count_nonzero(was_inside != (carried > 0.5))
        if moved < TRUSTED_SHARE * np.count_nonzero(was_inside):
            return carried
        self._appearance = self._appearance or Appearance(stale.confidence, stale.image)
        return self._appearance.borne_out(carried, stale.confidence, tracked.working.rgb)

    def _met_from_ahead(self, behind: np.ndarray | None, serial: int) -> np.ndarray | None:
        """In synced timing the next result is known too, and is carried backward."""
        coming = self._ahead[0]
        if not self._backward:
            self._backward[coming.serial] = carry = Carry(
                self._spec, coming.confidence, coming.serial
            )
            while carry.serial > serial:
                motion = self._timeline.get(carry.serial)
                if not motion or motion.cut:
                    break
                carry = copy(carry)
                carry.step(motion, forward=False)
                self._backward[carry.serial] = carry
        if serial not in self._backward:
            return behind
        ahead = self._backward[serial].confidence()
        if behind is None or not self.shown:
            return ahead
        share = (serial - self.shown.serial) / (coming.serial - self.shown.serial)
        blend = behind + (ahead - behind) * share
        return np.where(np.isnan(blend), np.fmax(behind, ahead), blend)
