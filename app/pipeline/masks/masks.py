"""All layers' masks for each frame of one epoch, ready for the shader."""

from collections.abc import Collection

import cv2
import numpy as np

from app.frame import half_size, resized
from app.instance import Layer
from app.pipeline.masks import refine
from app.pipeline.masks.carry import FAINT
from app.pipeline.masks.layer import LayerHistory
from app.pipeline.masks.steady import Stillness
from app.pipeline.timeline import Moment, Timeline
from app.render.shot import Mask
from app.scene.settings import OcclusionSettings
from app.tracking.flow import STILL_PX, spread
from app.tracking.miniature import largest_move_px, turned

COLOUR_EVERY = 6  # frames: the sky's colour is smooth, and changes slowly
# Between results, while the camera only turns, the finished masks are turned with it, this far.
COAST_FRAMES, COAST_PX = 6, 3.0


class Masks:
    def __init__(self, timeline: Timeline, catch_up: int) -> None:
        self.current: dict[str, Mask] = {}
        self.guide: np.ndarray | None = None
        self.sky_colour: np.ndarray | None = None
        self._timeline, self._catch_up = timeline, catch_up
        self._layers: dict[str, LayerHistory] = {}
        self._stillness: Stillness | None = None
        self._made: dict[str, Mask] = {}
        self._made_at, self._made_for = 0, OcclusionSettings()
        self._refined_on: np.ndarray | None = None
        self._colour_due = 0

    @property
    def stale(self) -> dict[str, Mask]:
        """The newest results as they came."""
        return {name: h.shown.raw for name, h in self._layers.items() if h.shown}

    @property
    def oldest_needed(self) -> float:
        return min((history.oldest_needed for history in self._layers.values()), default=np.inf)

    @property
    def catching_up(self) -> bool:
        return any(history.catching_up for history in self._layers.values())

    def age_s(self, moment: Moment) -> float | None:
        shown = (history.shown for history in self._layers.values() if history.shown)
        return max((moment.frame.captured_s - s.captured_s for s in shown), default=None)

    def add(self, name: str, moment: Moment, layer: Layer) -> None:
        if name not in self._layers:
            self._layers[name] = LayerHistory(name, self._timeline, self._catch_up)
        self._layers[name].add(moment, _as_mask(name, layer))

    def keep_only(self, names: Collection[str]) -> None:
        self._layers = {name: history for name, history in self._layers.items() if name in names}

    def update(self, moment: Moment, wanted: OcclusionSettings) -> None:
        if not self._layers:
            self.current, self.sky_colour, self._stillness = {}, None, None
            return
        if not (self._stillness and wanted.steady):
            self._stillness = Stillness(moment)
        self._stillness.update(moment)
        self.guide = self._stillness.guide
        if (turn := self._coasting_turn(moment, wanted)) is not None:
            self.current = {name: _turned(mask, turn) for name, mask in self._made.items()}
        else:
            self.current = self._made = self._make(moment, self._stillness, wanted)
            self._made_at, self._made_for = moment.serial, wanted

    def _coasting_turn(self, moment: Moment, wanted: OcclusionSettings) -> np.ndarray | None:
        """From this frame to the one that the masks were made for, if nothing else has changed."""
        if not (
            0 < moment.serial - self._made_at < COAST_FRAMES
            and (wanted.carry and wanted.extend and wanted == self._made_for)
            and self._made.keys() == self._layers.keys()
            and not any(history.has_news for history in self._layers.values())
        ):
            return None
        turn = np.eye(3)
        for serial in range(moment.serial, self._made_at, -1):
            motion = self._timeline.get(serial)
            if not motion or motion.turn is None or motion.flow is not None or motion.rebased:
                return None
            turn = turn @ motion.turn
        coarse = half_size(moment.seen.grey)
        return np.linalg.inv(turn) if STILL_PX < largest_move_px(turn, coarse) < COAST_PX else None

    def _make(
        self, moment: Moment, stillness: Stillness, wanted: OcclusionSettings
    ) -> dict[str, Mask]:
        small = stillness.small_guide if wanted.refine else None
        earlier = self._made if small is self._refined_on else {}
        made, self._refined_on = {}, small
        for name, history in self._layers.items():
            confidence = history.at(moment, stillness, wanted)
            if name in earlier and earlier[name].confidence is confidence:
                made[name] = earlier[name]
            elif confidence is not None:
                fit = None
                if small is not None and name != "depth" and confidence.max() > FAINT:
                    fit = refine.coefficients(name, confidence, small)
                made[name] = Mask(confidence, fit)
                if name == "sky" and (self.sky_colour is None or moment.serial >= self._colour_due):
                    self._colour_due = moment.serial + COLOUR_EVERY
                    self.sky_colour = _sky_colour(confidence, moment.seen.rgb)
        return made


def _as_mask(name: str, layer: Layer) -> Mask:
    if name == "depth":  # as nearness, which runs from 0 to 1 and so is carried like a confidence
        return Mask(1 / (1 + layer.over_frame(np.asarray(layer.distance_m, np.float32))))
    if layer.classes:
        return Mask(layer.over_frame(), None, layer.over_frame(layer.labels), layer.classes)
    return Mask(layer.over_frame())


def _turned(mask: Mask, turn: np.ndarray) -> Mask:
    if not mask.confidence.max() > FAINT:
        return mask
    fit = None if mask.coefficients is None else turned(mask.coefficients, turn, 0.5)
    return Mask(turned(mask.confidence, turn, 2), fit)


def _sky_colour(sky: np.ndarray, rgb: np.ndarray) -> np.ndarray | None:
    size = (sky.shape[1] // 4, sky.shape[0] // 4)
    pure = cv2.threshold(resized(sky, size), 0.93, 1.0, cv2.THRESH_BINARY)[1]
    if not pure.any():
        return None
    colour = spread(resized(rgb, size).astype(np.float32), pure, 0)
    return cv2.cvtColor(colour.astype(np.uint8), cv2.COLOR_RGB2RGBA)
