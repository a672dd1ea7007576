"""All layers' masks for each frame of one epoch, ready for the shader."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import reduce

import cv2
import numpy as np

from hinter.analysis.layers import refine
from hinter.analysis.layers.carry import FAINT, Carry
from hinter.analysis.layers.history import LayerHistory, LayerResult
from hinter.analysis.layers.mask import Mask
from hinter.analysis.layers.sharpen import sharpened
from hinter.analysis.layers.steady import Stillness
from hinter.analysis.layers.steps import MaskSteps
from hinter.analysis.motion.flow import STILL_PX, spread
from hinter.analysis.motion.history import MotionHistory, TrackedFrame
from hinter.analysis.motion.warps import largest_move_px, turned
from hinter.core.images import half_size, resized
from hinter.core.instance import Layer
from hinter.core.layers import LAYERS, LayerSpec, LayerTable

COLOUR_EVERY = 6  # frames: the sky's colour is smooth, and changes slowly
# Between results, while the camera only turns, the finished masks are turned with it, this far.
COAST_FRAMES, COAST_PX = 6, 3.0
DEPTH_COAST_FRAMES = 8


@dataclass(frozen=True, eq=False)
class LayerSet:
    """The layers of one frame, by name."""

    masks: Mapping[str, Mask] = field(default_factory=dict)  # carried, steadied and refined
    raw: Mapping[str, Mask] = field(default_factory=dict)  # the results behind those, as they came
    # Each layer's newest confidence, whether it was asked for or not.
    latest_results: Mapping[str, np.ndarray] = field(default_factory=dict)
    guide: np.ndarray | None = None  # the picture that refining read, if not the frame's own
    sky_colour: np.ndarray | None = None  # small RGBA: the sky, continued behind the land
    labels: np.ndarray | None = None  # each pixel's likeliest class
    age_s: float | None = None  # how much older than the frame its oldest mask is
    table: LayerTable = LAYERS  # It has a row for every layer that is on offer, wanted or not.
    # With final mattes: the picture, with what lies behind taken out of their mixed pixels.
    foreground: np.ndarray | None = None

    def covered(self, test: Callable[[LayerSpec], bool], size: tuple[int, int]) -> np.ndarray:
        """1 where any layer whose spec passes the test has its class, and 0 elsewhere."""
        covered = np.zeros(size[::-1], bool)
        for name, mask in self.masks.items():
            if test(self.table.spec(name)):
                covered |= resized(mask.confidence, size) > 0.5
        return covered.view(np.uint8)


class LayerStack:
    def __init__(self, timeline: MotionHistory, catch_up: int) -> None:
        self.latest_results: dict[str, np.ndarray] = {}
        self._timeline = timeline
        self._catch_up = catch_up
        self._wanted: Collection[str] = ()
        self._table = LAYERS
        self._newest: dict[str, LayerResult] = {}
        self._layers: dict[str, LayerHistory] = {}
        self._labels: np.ndarray | None = None
        self._sky_colour: np.ndarray | None = None
        self._stillness: Stillness | None = None
        self._made: dict[str, Mask] = {}
        self._made_at = 0
        self._made_for = MaskSteps()
        self._refined_on: np.ndarray | None = None
        self._colour_due = 0

    @property
    def names(self) -> set[str]:
        """The wanted layers for which a result has come."""
        return set(self._layers)

    @property
    def oldest_needed(self) -> float:
        return min((history.oldest_needed for history in self._layers.values()), default=np.inf)

    @property
    def catching_up(self) -> bool:
        return any(history.catching_up for history in self._layers.values())

    def want(self, names: Collection[str], table: LayerTable) -> None:
        """A layer that is newly wanted, or now hides otherwise, starts from its newest result."""
        for name in self._table.keys() - table.keys():  # The layer is no longer on offer.
            self._newest.pop(name, None)
        self.latest_results = {name: self.latest_results[name] for name in self._newest}
        self._layers = {
            name: history
            for name, history in self._layers.items()
            if name in names and table.spec(name).hides is self._table.spec(name).hides
        }
        self._wanted = names
        self._table = table
        for name, result in self._newest.items():
            if name not in self._layers:
                self._deliver(name, result)

    def add(self, name: str, layer: Layer, result: LayerResult, is_shown: bool = True) -> None:
        """A student's mask keeps the raw mask and the age of its teacher's."""
        if result.taught_at is not None:
            if taught := self._newest.get(name):
                self._newest[name] = result._replace(raw=taught.raw, captured_s=taught.captured_s)
                self._deliver(name, self._newest[name])
            return
        self._newest[name] = result
        confidence = result.raw.confidence if self._table.spec(name).is_mask else layer.over_frame()
        self.latest_results = self.latest_results | {name: confidence}
        if layer.labels is not None:
            self._labels = layer.over_frame(layer.labels)
        if is_shown:
            self._deliver(name, result)

    def dynamic_mask(self, with_backdrop: bool = True) -> np.ndarray | None:
        """The confidence, at the working image's size, that a pixel may move by itself."""
        masks = []
        for name, result in self._newest.items():
            spec = self._table.spec(name)
            if spec.is_mask and spec.moves and (with_backdrop or not spec.is_backdrop):
                masks.append(result.confidence)
        return reduce(cv2.max, masks) if masks else None

    def is_fresh(self, name: str, serial: int) -> bool:
        return name in self._layers and self._layers[name].is_fresh(serial)

    def at(
        self,
        tracked: TrackedFrame,
        wanted: MaskSteps,
        finished: Mapping[str, Mask],
        has_moved: bool,
    ) -> LayerSet:
        """Frames must come in order. No work is done on layers that come `finished`.

        `has_moved` says that the camera has, since the keyframe that those are from.
        """
        if not self._layers:
            self._sky_colour = self._stillness = None
            return LayerSet(
                latest_results=self.latest_results, labels=self._labels, table=self._table
            )
        if not (self._stillness and wanted.steady):
            self._stillness = Stillness(tracked)
        self._stillness.update(tracked, has_moved)
        if not finished and (turn := self._coasting_turn(tracked, wanted)) is not None:
            masks = {name: _turned(mask, turn) for name, mask in self._made.items()}
        else:
            masks = self._made = self._make(tracked, self._stillness, wanted, finished)
            self._made_at = tracked.serial
            self._made_for = wanted
        shown = {name: history.shown for name, history in self._layers.items() if history.shown}
        ages_s = (tracked.frame.captured_s - result.captured_s for result in shown.values())
        guide = self._stillness.guide
        return LayerSet(
            masks,
            {name: result.raw for name, result in shown.items()},
            self.latest_results,
            None if guide is tracked.frame.image else guide,
            self._sky_colour,
            self._labels,
            max(ages_s, default=None),
            self._table,
        )

    def _deliver(self, name: str, result: LayerResult) -> None:
        if name in self._wanted:
            if name not in self._layers:
                self._layers[name] = LayerHistory(
                    self._table.spec(name), self._timeline, self._catch_up
                )
            self._layers[name].add(result)

    def _coasting_turn(self, tracked: TrackedFrame, wanted: MaskSteps) -> np.ndarray | None:
        """From this frame to the one that the masks were made for, if nothing else has changed."""
        if not (
            0 < tracked.serial - self._made_at < COAST_FRAMES
            and (wanted.carry and wanted.extend and wanted == self._made_for)
            and self._made.keys() == self._layers.keys()
            and not any(history.has_news for history in self._layers.values())
        ):
            return None
        turn = np.eye(3)
        for serial in range(tracked.serial, self._made_at, -1):
            motion = self._timeline.get(serial)
            if not motion or motion.turn is None or motion.flow is not None or motion.rebased:
                return None
            turn = turn @ motion.turn
        coarse = half_size(tracked.working.grey)
        return np.linalg.inv(turn) if STILL_PX < largest_move_px(turn, coarse) < COAST_PX else None

    def _make(
        self,
        tracked: TrackedFrame,
        stillness: Stillness,
        wanted: MaskSteps,
        finished: Mapping[str, Mask],
    ) -> dict[str, Mask]:
        small = stillness.small_guide if wanted.refine else None
        earlier = self._made if small is self._refined_on else {}
        made = {}
        self._refined_on = small
        for name, history in self._layers.items():
            if name in finished:
                made[name] = finished[name]
                history.replace_carry(finished[name].confidence, tracked.serial)
                continue
            if moved := self._moved_along(name, tracked, wanted):
                made[name] = moved
                continue
            confidence = history.at(tracked, stillness, wanted)
            if name in earlier and earlier[name].confidence is confidence:
                made[name] = earlier[name]
            elif confidence is not None:
                made[name] = _refined(self._table.spec(name), confidence, small)
                is_due = self._sky_colour is None or tracked.serial >= self._colour_due
                if self._table.spec(name).is_backdrop and is_due:
                    self._colour_due = tracked.serial + COLOUR_EVERY
                    self._sky_colour = _sky_colour(confidence, tracked.working.rgb)
        return made

    def _moved_along(self, name: str, tracked: TrackedFrame, wanted: MaskSteps) -> Mask | None:
        """Between its results, finished depth is only moved: sharpening it again costs far more."""
        spec = self._table.spec(name)
        history = self._layers[name]
        motion = tracked.motion
        if spec.is_mask or history.has_news or not history.shown or name not in self._made:
            return None
        is_recent = tracked.serial - history.shown.serial < DEPTH_COAST_FRAMES
        follows = tracked.serial == self._made_at + 1 and wanted == self._made_for
        if not (is_recent and follows and wanted.carry) or motion.flow is None:
            return None
        carry = Carry(spec, self._made[name].confidence, self._made_at)
        carry.step(motion)
        return Mask(carry.confidence())


def _refined(spec: LayerSpec, confidence: np.ndarray, guide: np.ndarray | None) -> Mask:
    if guide is not None and not spec.is_mask:
        return Mask(sharpened(confidence, guide))
    if guide is None or not spec.refining or not confidence.max() > FAINT:
        return Mask(confidence)
    return Mask(confidence, refine.coefficients(spec.refining, confidence, guide))


def _turned(mask: Mask, turn: np.ndarray) -> Mask:
    if not mask.confidence.max() > FAINT:
        return mask
    fit = mask.coefficients
    if fit is not None:
        fit = turned(fit, turn, 2 * len(fit) / len(mask.confidence))
    return Mask(turned(mask.confidence, turn, 2), fit)


def _sky_colour(sky: np.ndarray, rgb: np.ndarray) -> np.ndarray | None:
    size = (sky.shape[1] // 4, sky.shape[0] // 4)
    pure = cv2.threshold(resized(sky, size), 0.93, 1.0, cv2.THRESH_BINARY)[1]
    if not pure.any():
        return None
    colour = spread(resized(rgb, size).astype(np.float32), pure, 0)
    return cv2.cvtColor(colour.astype(np.uint8), cv2.COLOR_RGB2RGBA)
