"""One layer's mask through time: late results in, a confidence for the current frame out."""

from collections import deque
from copy import copy
from typing import NamedTuple

import numpy as np

from app.frame import resized
from app.pipeline.masks.carry import Carry
from app.pipeline.masks.extend import extended
from app.pipeline.masks.panorama import Panorama
from app.pipeline.masks.steady import Stillness, steadied
from app.pipeline.timeline import Moment, Timeline
from app.render.shot import Mask
from app.scene.settings import OcclusionSettings


class Sighting(NamedTuple):
    serial: int
    captured_s: float
    rotation: np.ndarray | None  # None if tracking was lost
    raw: Mask
    confidence: np.ndarray  # at the miniature's size


class LayerHistory:
    """`catch_up` bounds the frames that a result is carried in one go, so no frame takes long."""

    def __init__(self, name: str, timeline: Timeline, catch_up: int) -> None:
        self.shown: Sighting | None = None
        self._name, self._timeline, self._catch_up = name, timeline, catch_up
        self._ahead: deque[Sighting] = deque()
        self._incoming: tuple[Sighting, Carry] | None = None
        self._carry: Carry | None = None
        self._backward: dict[int, Carry] = {}
        self._panorama = Panorama()
        self._valid_from = 0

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

    def add(self, moment: Moment, raw: Mask) -> None:
        rotation = None if moment.motion.lost else moment.motion.rotation
        confidence = resized(raw.confidence, moment.seen.size)
        self._ahead.append(
            Sighting(moment.serial, moment.frame.captured_s, rotation, raw, confidence)
        )

    def at(
        self, moment: Moment, stillness: Stillness, wanted: OcclusionSettings
    ) -> np.ndarray | None:
        """The confidence for `moment`, at the miniature's size. Moments must come in order."""
        motion, lens = moment.motion, moment.seen.pixel_from_ray
        if moment.serial > self._valid_from and (motion.cut or motion.rebased):
            self._panorama = Panorama()
            if motion.cut:
                self._valid_from, self._carry, self._incoming = moment.serial, None, None
        if self._carry:
            self._advance(self._carry, moment.serial, wanted)
        while self._ahead and self._ahead[0].serial <= moment.serial:
            self._take(self._ahead.popleft(), lens)
        if self._incoming:
            sighting, carry = self._incoming
            self._advance(carry, min(moment.serial, carry.serial + self._catch_up), wanted)
            if carry.serial == moment.serial:
                self._adopt(sighting, carry, stillness if wanted.steady else None)

        confidence = self._carry.confidence() if self._carry else None
        if wanted.carry and self._ahead:
            confidence = self._met_from_ahead(confidence, moment.serial)
        if confidence is None:
            return (
                np.full(moment.seen.grey.shape, self._name == "depth", np.float32)
                if self.shown
                else None
            )
        if self._name == "sky" and np.isnan(confidence.sum()):
            if wanted.panorama and not motion.lost:
                confidence = self._panorama.fill(confidence, motion.rotation, lens)
            if wanted.extend:
                return extended(confidence, moment.seen.rgb)
            return np.nan_to_num(confidence)
        return confidence

    def _take(self, sighting: Sighting, lens: np.ndarray) -> None:
        if sighting.serial < self._valid_from:
            self.shown = sighting
            return
        self._incoming = sighting, Carry(self._name, sighting.confidence, sighting.serial)
        self._backward = {}
        if self._name == "sky" and sighting.rotation is not None:
            self._panorama.paint(sighting.confidence, sighting.rotation, lens)

    def _advance(self, carry: Carry, serial: int, wanted: OcclusionSettings) -> None:
        while carry.serial < serial:
            carry.step(self._timeline.get(carry.serial + 1) if wanted.carry else None)

    def _adopt(self, sighting: Sighting, carry: Carry, stillness: Stillness | None) -> None:
        if stillness and self._carry and self.shown and not (self._carry.nobody and carry.nobody):
            moved = stillness.moved_since(self.shown.serial)
            frames = sighting.serial - self.shown.serial
            blend = steadied(self._carry.confidence(), carry.confidence(), moved, frames)
            carry = Carry(self._name, blend, carry.serial)
        self.shown, self._carry, self._incoming = sighting, carry, None

    def _met_from_ahead(self, behind: np.ndarray | None, serial: int) -> np.ndarray | None:
        """In synced timing the next result is known too, and is carried backward."""
        coming = self._ahead[0]
        if not self._backward:
            self._backward[coming.serial] = carry = Carry(
                self._name, coming.confidence, coming.serial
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
