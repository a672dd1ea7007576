"""Hinter's taught, carried and refined masks, for other programs. No Qt, and no OpenGL."""

import sys
import time
from collections.abc import Collection, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np

from hinter.analysis.analyzer import Analyzer
from hinter.analysis.camera.slam.worker import MappingWorker
from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.request import SlamRequest
from hinter.compose.compose import compose
from hinter.compose.probing import distance_map_m
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_at_most
from hinter.core.layers import DEPTH, LAYERS, PERSON, SKY
from hinter.core.trace import Trace
from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.inference.engine import Engine
from hinter.inference.function_model import ModelFunction
from hinter.pipeline.intake import Intake
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import CATCH_UP
from hinter.pipeline.requests import FOR_TRAVEL, request_for
from hinter.pipeline.timing import Timing
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings

DEPTH_PIXELS = 640 * 360
PLAYED_RATE_HZ = 30  # of bare arrays, with a lag


@dataclass(frozen=True, eq=False)
class TrackedLayers:
    """What `MaskTracker` knows of one frame. Arrays are made when they are asked for."""

    _analysis: FrameAnalysis
    _layers: frozenset[str]
    error: Exception | None = None  # the model's last failure, until it gives a result again

    @property
    def frame(self) -> Frame:
        return self._analysis.frame

    @property
    def age_s(self) -> float | None:
        """How much older than the frame the model's result is. None before the first."""
        return self._analysis.layers.age_s

    @property
    def world_from_camera(self) -> np.ndarray:
        """4 × 4. The world is the first camera's axes: x right, y forward and z up."""
        return self._analysis.camera.world_from_camera

    @property
    def pixel_from_ray(self) -> np.ndarray:
        """3 × 3, from the camera's axes to homogeneous pixels."""
        return self._analysis.camera.projection.pixel_from_ray

    @property
    def lost(self) -> bool:
        """Whether the camera's pose is only the last one that was known."""
        return self._analysis.track.lost

    def mask(self, layer: str) -> np.ndarray:
        """The confidence, as float32 of the frame's size. It is 0 until the first result."""
        if layer == DEPTH:
            raise HinterError("Depth is not a mask: call distance_m()")
        if layer not in self._layers:
            raise HinterError(
                f"There is no mask named {layer}, since this tracker was made with "
                f"layers={sorted(self._layers)}"
            )
        found = self._analysis.layers
        size = self.frame.size
        if not (mask := found.masks.get(layer)):
            return np.zeros(size[::-1], np.float32)
        if mask.coefficients is None:
            return cv2.resize(mask.confidence, size)
        guide = self.frame.image if found.guide is None else resized(found.guide, size)
        colours = cv2.cvtColor(guide, cv2.COLOR_RGB2RGBA)  # whose alpha of 255 takes the offset
        terms = cv2.multiply(cv2.resize(mask.coefficients, size), colours, dtype=cv2.CV_32F)
        return cv2.transform(terms, np.full((1, 4), 1 / 255)).clip(0, 1)

    def distance_m(self) -> np.ndarray:
        """Along each pixel's ray. Sky is infinite, and unknown is 0."""
        packet = compose(FrameState(self._analysis))
        size = size_at_most(self.frame.size, DEPTH_PIXELS)
        distances_m = distance_map_m(packet.at_size(size))
        return cv2.resize(distances_m, self.frame.size, interpolation=cv2.INTER_NEAREST_EXACT)


class MaskTracker:
    """Gives each frame its layers and its camera at once, however late the model is.

    The model, which may be any function, runs on a thread of its own. Its results are moved along
    with the picture, and a slow one teaches a fast network to stand in for it. With `threaded` off,
    `step` waits for each frame's own result; with `lag`, each result after the first comes exactly
    that many frames late. With `travel`, the camera's position is followed too, and not only its
    turning. `timing` and the steps are as the settings of those names under `occlusion`.
    One thread at a time may use it.
    """

    def __init__(
        self,
        model: str | Path | ModelFunction = DEFAULT_MODEL,
        layers: str | Collection[str] | None = None,
        *,
        travel: bool = False,
        threaded: bool = True,
        lag: int | None = None,
        timing: Literal["live", "synced", "auto"] = "live",
        teach: bool = True,
        carry: bool = True,
        panorama: bool = True,
        extend: bool = True,
        steady: bool = True,
        refine: bool = True,
        hung_after_s: float | None = None,
        backend: str = "auto",
        device: str = "auto",
    ) -> None:
        if lag is not None and not (isinstance(lag, int | np.integer) and lag >= 0):
            raise HinterError(f"lag is a whole number of frames, from 0 up, not {lag!r}")
        is_named = isinstance(model, str | Path)
        settings = Settings().changed(
            {
                "model.names": [str(model)] if is_named else [],
                "model.backend": backend,
                "model.device": device,
                "occlusion.timing": timing,
                "occlusion.teach": teach,
                "occlusion.carry": carry,
                "occlusion.panorama": panorama,
                "occlusion.extend": extend,
                "occlusion.steady": steady,
                "occlusion.refine": refine,
            }
        )
        threaded = threaded and lag is None
        asked = _names_in(layers)
        with ExitStack() as stack:
            models = stack.enter_context(closing(Models(settings.model, threaded, lag or 0)))
            if not is_named:
                engine = Engine(model, layers=asked, threaded=threaded, hung_after_s=hung_after_s)
                models.add(stack.enter_context(engine))
            asked = _usual_layers(models) if layers is None else asked
            self._layers = frozenset([*asked, DEPTH] if travel else asked)
            wanted = _wanted_of(models, self._layers, str(model) if is_named else engine.name)
            mapping = MappingWorker() if threaded else None
            if mapping:
                stack.callback(mapping.close)
            self._closing = stack.pop_all()
        models.want(wanted)
        models.teaches = settings.occlusion.teaches
        scales_depth = DEPTH not in models.named_layers
        slam = SlamRequest() if travel else None
        request = request_for(Scene(), settings, wanted, scales_depth, slam, LAYERS | models.specs)
        self._analyzer = Analyzer(request, CATCH_UP if threaded else sys.maxsize, mapping)
        self._intake = Intake(models, Trace())
        self._mode = settings.occlusion.timing
        self._timing = Timing(spaced=False)
        self._started_s = time.monotonic() if lag is None else None
        self._held: list[TrackedFrame] = []  # those that wait for their own masks
        self._due: list[TrackedLayers] = []
        self._last: TrackedLayers | None = None
        self._error: Exception | None = None

    def step(self, frame: Frame | np.ndarray) -> TrackedLayers:
        """Takes the next frame, and gives the one to show now. In live timing, that is the same.

        It raises when the model begins to fail, and the last mask carries on in later steps.
        """
        self.push(frame)
        if not self._last:  # no frame is due yet, so the first is shown as it is
            self._last = self._analysed(self._held[0])
        return self._last

    def push(self, frame: Frame | np.ndarray) -> list[TrackedLayers]:
        """Takes the next frame, and gives all that have become due, so that none is skipped."""
        frame = self._as_frame(frame)
        newest = self._analyzer.newest
        if newest and not frame.continues(newest.frame):
            self._release_all()
            self._last = None
        self._exchange(frame)
        return self._taken()

    def flush(self) -> list[TrackedLayers]:
        """Gives the frames that delayed timing still holds, with the results that have come."""
        self._release_all()
        return self._taken()

    def close(self) -> None:
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _as_frame(self, frame: object) -> Frame:
        if isinstance(frame, Frame):
            return frame
        if not isinstance(frame, np.ndarray):
            raise HinterError(
                f"A frame is a height × width × 3 RGB array of uint8, or a Frame, not "
                f"{'None: has the video ended?' if frame is None else type(frame).__name__}"
            )
        index = self._intake.serial
        if self._started_s is None:
            return Frame(frame.copy(), index, index / PLAYED_RATE_HZ, index / PLAYED_RATE_HZ)
        return Frame(frame.copy(), index, time.monotonic() - self._started_s)

    def _exchange(self, frame: Frame) -> None:
        inferred = self._intake.take(frame, period_s=0)
        assert inferred.frame_id
        tracked = self._analyzer.observe(*inferred.frame_id)
        self._held.append(tracked)
        self._timing.add(tracked)
        for result in inferred.results:
            self._analyzer.receive(result)
            if result.taught_at is None:
                self._error = None
        begins_to_fail = inferred.error and not self._error
        self._error = inferred.error or self._error
        self._release(self._timing.due(self._mode, inferred.reached, frame.captured_s))
        self._analyzer.forget_before(inferred.oldest_awaited)
        if inferred.error and begins_to_fail:
            raise inferred.error

    def _release_all(self) -> None:
        self._release(list(self._held))
        self._timing.restart()

    def _release(self, due: Iterable[TrackedFrame]) -> None:
        for tracked in due:
            self._held.remove(tracked)
            self._last = self._analysed(tracked)
            self._due.append(self._last)

    def _taken(self) -> list[TrackedLayers]:
        due = self._due
        self._due = []
        return due

    def _analysed(self, tracked: TrackedFrame) -> TrackedLayers:
        return TrackedLayers(self._analyzer.step(tracked), self._layers, self._error)


def _names_in(layers: object) -> list[str]:
    names = [layers] if isinstance(layers, str) else [] if layers is None else layers
    if not (isinstance(names, Collection) and all(isinstance(name, str) for name in names)):
        raise HinterError(f'layers is a list of names, such as ["person"], not {layers!r}')
    return list(names)


def _usual_layers(models: Models) -> list[str]:
    """The sky and people, as far as the model gives them. If it gives neither, all that it does."""
    return sorted(models.named_layers & {SKY, PERSON} or models.named_layers)


def _wanted_of(models: Models, asked: frozenset[str], name: str) -> set[str]:
    """Gives the layers to make, which for depth are also the masks that give it outlines."""
    models.find_classes(asked)
    if lacking := asked - models.layers:
        raise models.lacking(min(lacking), name)
    return set(asked) | (models.layers & {*FOR_TRAVEL} if DEPTH in asked else set())
