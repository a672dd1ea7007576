"""All layers' masks for each frame of one epoch, ready for the shader."""

from collections.abc import Collection

import cv2
import numpy as np

from app.frame import resized
from app.pipeline.masks import refine
from app.pipeline.masks.layer import LayerHistory
from app.pipeline.masks.steady import Stillness
from app.pipeline.timeline import Moment, Timeline
from app.render.shot import Mask
from app.scene.settings import OcclusionSettings
from app.tracking.flow import spread


class Masks:
    def __init__(self, timeline: Timeline, catch_up: int) -> None:
        self.current: dict[str, Mask] = {}
        self.guide: np.ndarray | None = None
        self.sky_colour: np.ndarray | None = None
        self._timeline, self._catch_up = timeline, catch_up
        self._layers: dict[str, LayerHistory] = {}
        self._stillness: Stillness | None = None
        self._refined_on: np.ndarray | None = None

    @property
    def stale(self) -> dict[str, Mask]:
        """The newest results as they came."""
        return {name: Mask(h.shown.raw) for name, h in self._layers.items() if h.shown}

    def age_s(self, moment: Moment) -> float | None:
        shown = (history.shown for history in self._layers.values() if history.shown)
        return max((moment.frame.captured_s - s.captured_s for s in shown), default=None)

    @property
    def oldest_needed(self) -> float:
        return min((history.oldest_needed for history in self._layers.values()), default=np.inf)

    @property
    def catching_up(self) -> bool:
        return any(history.catching_up for history in self._layers.values())

    def add(self, name: str, moment: Moment, confidence: np.ndarray) -> None:
        if name not in self._layers:
            self._layers[name] = LayerHistory(name, self._timeline, self._catch_up)
        self._layers[name].add(moment, confidence)

    def keep_only(self, names: Collection[str]) -> None:
        self._layers = {name: history for name, history in self._layers.items() if name in names}

    def update(self, moment: Moment, wanted: OcclusionSettings) -> None:
        if not self._layers:
            self.current, self.sky_colour, self._stillness = {}, None, None
            return
        if not (self._stillness and wanted.steady):
            self._stillness = Stillness(moment)
        self._stillness.update(moment)
        small = self._stillness.small_guide if wanted.refine else None
        earlier = self.current if small is self._refined_on else {}
        self.current, self._refined_on, self.guide = {}, small, self._stillness.guide
        for name, history in self._layers.items():
            confidence = history.at(moment, self._stillness, wanted)
            if name in earlier and earlier[name].confidence is confidence:
                self.current[name] = earlier[name]
            elif confidence is not None:
                fit = None if small is None else refine.coefficients(name, confidence, small)
                self.current[name] = Mask(confidence, fit)
                if name == "sky":
                    self.sky_colour = _sky_colour(confidence, moment.seen.rgb)


def _sky_colour(sky: np.ndarray, rgb: np.ndarray) -> np.ndarray | None:
    size = (sky.shape[1] // 4, sky.shape[0] // 4)
    pure = cv2.threshold(resized(sky, size), 0.93, 1.0, cv2.THRESH_BINARY)[1]
    if not pure.any():
        return None
    colour = spread(resized(rgb, size).astype(np.float32), pure, 0)
    return cv2.cvtColor(colour.astype(np.uint8), cv2.COLOR_RGB2RGBA)
