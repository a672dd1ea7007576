"""Hinter's carried, steadied and refined masks, for other programs. No Qt, and no OpenGL."""

import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from hinter.analysis.analyzer import Analyzer
from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.request import SlamRequest
from hinter.compose.compose import compose
from hinter.compose.probing import distance_map_m
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_with_area
from hinter.core.layers import MASKS
from hinter.core.trace import Trace
from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.pipeline.intake import Intake
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import CATCH_UP
from hinter.pipeline.requests import FOR_TRAVEL, request_for
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings

DEPTH_PIXELS = 640 * 360


@dataclass(frozen=True, eq=False)
class TrackedLayers:
    """What `MaskTracker` knows of one frame. Arrays are made when they are asked for."""

    _analysis: FrameAnalysis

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
        if layer not in MASKS:
            raise HinterError(f"There is no mask named {layer}, only: {', '.join(MASKS)}")
        found, size = self._analysis.layers, self.frame.size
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
        size = min(self.frame.size, size_with_area(self.frame.size, DEPTH_PIXELS))
        distances_m = distance_map_m(packet.at_size(size))
        return cv2.resize(distances_m, self.frame.size, interpolation=cv2.INTER_NEAREST_EXACT)


class MaskTracker:
    """Gives each frame its layers and its camera at once, however late the model is.

    The model runs on a thread of its own, and its last result is moved along with the picture.
    With `threaded` off, `step` waits for each frame's own result. With `travel`, the camera's
    position is followed too, and not only its turning. One thread at a time may use it.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        layers: Collection[str] = ("sky", "person"),
        *,
        travel: bool = False,
        threaded: bool = True,
        backend: str = "auto",
        device: str = "auto",
    ) -> None:
        chosen = {"model.names": [str(model)], "model.backend": backend, "model.device": device}
        settings = Settings().changed(chosen)
        self._models = models = Models(settings.model, threaded)
        asked = {*layers, "depth"} if travel else {*layers}
        if lacking := asked - models.layers:
            models.close()
            given = ", ".join(sorted(models.layers))
            raise HinterError(f"The model {model} gives no {min(lacking)} layer, only: {given}")
        wanted = asked | (models.layers & {*FOR_TRAVEL} if "depth" in asked else set())
        models.want(wanted)
        scales_depth, follows = (
            "depth" not in models.named_layers,
            SlamRequest() if travel else None,
        )
        self._mapping = ThreadPoolExecutor(1, "mapping") if threaded else None
        request = request_for(Scene(), settings, wanted, scales_depth, follows)
        self._analyzer = Analyzer(request, CATCH_UP, self._mapping)
        self._intake, self._started_s = Intake(models, Trace()), time.monotonic()

    def step(self, frame: Frame | np.ndarray) -> TrackedLayers:
        """Frames must come in order. A bare RGB array is timed by the clock."""
        if not isinstance(frame, Frame):
            frame = Frame(frame.copy(), self._intake.serial, time.monotonic() - self._started_s)
        inferred = self._intake.take(frame, period_s=0)
        assert inferred.frame_id
        tracked = self._analyzer.observe(*inferred.frame_id)
        for result in inferred.results:
            self._analyzer.receive(result)
        if inferred.error:
            raise inferred.error
        analysis = self._analyzer.step(tracked)
        self._analyzer.forget_before(inferred.oldest_awaited)
        return TrackedLayers(analysis)

    def close(self) -> None:
        self._models.close()
        if self._mapping:
            self._mapping.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
