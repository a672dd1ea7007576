"""Drives models and analyzer for a scene. The window runs it live, and commands frame by frame."""

import sys
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from hinter.analysis.analyzer import Analyzer
from hinter.analysis.camera.trajectory import Trajectory
from hinter.analysis.late_result import LateResult
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.request import AnalysisRequest, SlamRequest
from hinter.compose.state import FrameState
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH, LAYERS, LayerSpec, LayerTable
from hinter.core.trace import Trace
from hinter.pipeline.alignment import Aligner
from hinter.pipeline.assets import AssetCache
from hinter.pipeline.cues import Cues
from hinter.pipeline.engine_slot import FrameId
from hinter.pipeline.intake import Inferred, Intake
from hinter.pipeline.models import Models
from hinter.pipeline.requests import FOR_TRAVEL, layers_for, request_for, suited_scene
from hinter.pipeline.timing import Timing
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import AUTO, Settings
from hinter.sources.source import Source

CATCH_UP = 12  # frames that a late result is carried in one step
NO_SCENE = Scene()


class Pipeline:
    """One thread at a time may use it. Time is passed in, so tests need no clock.

    `layers` are made even if the scene has no use for them. In `real_time`, work on one frame is
    bounded, and frames above the tracking rate are passed through. With `on_loaded`, objects load
    in the background, and a live map grows there.
    """

    def __init__(
        self,
        models: Models,
        settings: Settings,
        layers: Collection[str] = (),
        real_time: bool = True,
        on_loaded: Callable[[], object] | None = None,
    ) -> None:
        self.settings = settings
        self.assets, self.timing, self.trace = AssetCache(on_loaded), Timing(real_time), Trace()
        self.expects_model = False  # one is loading, so hide what it would hide
        self.results = 0
        self._layers, self._real_time = set(layers), real_time
        self._intake = Intake(models, self.trace)
        self._request = AnalysisRequest()
        self._mapping = ThreadPoolExecutor(1, "mapping") if on_loaded else None
        self._wants_ground = False
        self._declared: dict[str, LayerSpec] = {}
        self.track: Trajectory | None = None
        self._start(None, mirrored=False)
        self.scene_name = name = settings.scene.name
        self.stage(name, None if name == AUTO else load_scene(name))
        self.change(settings)

    def close(self) -> None:
        self.assets.close()
        if self._mapping:
            self._mapping.shutdown(cancel_futures=True)

    @property
    def models(self) -> Models:
        return self._intake.models

    @property
    def layer_table(self) -> LayerTable:
        return LAYERS | self.models.specs | self._declared

    @property
    def given_layers(self) -> set[str]:
        """Those that a model gives, or that have been declared."""
        return self.models.layers | self._declared.keys()

    @property
    def tracked(self) -> int:
        """How many frames have been looked at."""
        return self._intake.serial

    @property
    def catching_up(self) -> bool:
        return self._analyzer.catching_up

    @property
    def next_due_s(self) -> float | None:
        return self.timing.next_due_s(self.settings.occlusion.timing, self.models.reached)

    def change(self, settings: Settings) -> None:
        self.settings = settings
        self.models.slow_down(settings.model.slow_s)
        self._ask()

    def stage(self, name: str, scene: Scene | None) -> None:
        """With no scene, the masks choose one."""
        self._automatic, named = not scene, self.models.named_layers
        found = {name: one for name, one in self._analyzer.latest_results.items() if name in named}
        if name != self.scene_name or not scene:
            self._aligner.forget_guess()
        self.scene_name, self.scene = name, scene
        if not scene and found and found.keys() == named:
            self.scene_name = suited_scene(found)
            self.scene = load_scene(self.scene_name)
        self._ask()

    def new_source(self, source: Source, mirrored: bool = False) -> None:
        self._start(source, mirrored)
        if self._automatic:
            self.stage(AUTO, None)
        self._ask()

    def want_ground(self, wanted: bool) -> None:
        """Follows travel though nothing stands yet, so that something can be stood."""
        self._wants_ground = wanted
        self._ask()

    def declare_layers(self, specs: Mapping[str, LayerSpec]) -> None:
        """Sets the layers that no model gives, such as picks. Their results come by `receive`."""
        self._declared = dict(specs)
        self._ask()

    def press_cue(self, number: int) -> None:
        if self.scene and self.shown:
            self._cues.press(number, self.scene, self.shown.frame)

    def use_track(self, track: Trajectory | None) -> None:
        """The source's solve, which takes the live track's place."""
        self.track = track
        self._ask()

    def use(self, models: Models) -> None:
        self._intake.models = models
        self._analyzer.forget_results()
        if self._automatic and self.scene and {*self.scene.needs} - models.named_layers:
            self.stage(AUTO, None)
        self.change(self.settings)

    def step(self, frame: Frame | None, now_s: float) -> list[FrameState]:
        """Takes a new frame, if there is one, and gives the states of those that are due."""
        asked, inferred = self._request, self.infer(frame)
        self._absorb(inferred)
        if self._request.layers != asked.layers:  # the masks chose a scene that needs more
            inferred = self.infer(None)
            self._absorb(inferred)
        return self._due(inferred, now_s)

    def infer(self, frame: Frame | None) -> Inferred:
        """The first half of a step. It shares nothing with the second, so it may run ahead."""
        period_s = 1 / self.settings.tracking.max_rate_hz if self._real_time else 0.0
        return self._intake.take(frame and self._request.with_lens(frame), period_s)

    def advance(self, inferred: Inferred, now_s: float) -> list[FrameState]:
        self._absorb(inferred)
        return self._due(inferred, now_s)

    def receive(self, result: LateResult) -> None:
        self.results += 1
        self._analyzer.receive(result)
        if not self.scene:
            self.stage(AUTO, None)

    def again(self) -> FrameState | None:
        """The last frame, with any result or setting that has come since."""
        return self._state(self.shown) if self.shown else None

    def _start(self, source: Source | None, mirrored: bool) -> None:
        catch_up = CATCH_UP if self._real_time else sys.maxsize
        self._analyzer = Analyzer(self._request, catch_up, self._mapping)
        self.track = None
        self._replays = bool(source and not (source.live or source.still))
        self._aligner, self._mirrored = Aligner(source), mirrored
        self._cues = Cues(live=bool(source and source.live and self._real_time))
        self.shown: TrackedFrame | None = None
        self._intake.restart()
        self.timing.restart()

    def _ask(self) -> None:
        scene = self.scene or NO_SCENE
        self.models.find_classes((scene.layers | self._layers) - self._declared.keys())
        named = self.models.named_layers
        more, travel = self._layers, None
        if self._wants_ground or scene.standing:
            more = {*more, *FOR_TRAVEL}
            feet = frozenset(obj.foot for obj in scene.standing)
            travel = SlamRequest(feet, self.track, self._replays)
        table = self.layer_table
        layers = layers_for(scene, self.settings, table, more, {*named, *self._declared})
        layers &= self.given_layers
        # A user's depth model keeps the scale that its manifest declares.
        scales_depth = DEPTH not in named
        self._request = request_for(scene, self.settings, layers, scales_depth, travel, table)
        only_depth = layers_for(scene, self.settings, table, self._layers) == {DEPTH}
        waits = DEPTH in named or self.settings.occlusion.timing == "synced"
        self.models.want(layers, only_outlines=only_depth and not waits)
        self._analyzer.ask(self._request)

    def _absorb(self, inferred: Inferred) -> None:
        if inferred.frame_id:
            with self.trace.timing("tracking"):
                self.timing.add(self._observed(inferred.frame_id))
        for result in inferred.results:
            self.receive(result)
        if inferred.error:
            raise inferred.error

    def _due(self, inferred: Inferred, now_s: float) -> list[FrameState]:
        due = self.timing.due(self.settings.occlusion.timing, inferred.reached, now_s)
        states = [self._state(tracked) for tracked in due]
        self._analyzer.forget_before(inferred.oldest_awaited)
        return states

    def _observed(self, frame_id: FrameId) -> TrackedFrame:
        last = self._analyzer.newest
        if last and last.serial == frame_id.serial:
            return replace(last, frame=frame_id.frame)
        if last and not frame_id.frame.continues(last.frame):
            self.shown = None
            self.timing.restart()
        return self._analyzer.observe(*frame_id)

    def _state(self, tracked: TrackedFrame) -> FrameState:
        self.shown, scene, settings = tracked, self.scene or NO_SCENE, self.settings
        with self.trace.timing("masks"):
            analysis = self._analyzer.step(tracked)
        assets = self.assets.at(scene, settings, self._aligner.tags, tracked.frame.time_s)
        alignment = self._aligner.at(analysis, scene, settings, assets.survey(scene))
        mirrored = self._mirrored if settings.source.mirror is None else settings.source.mirror
        missing = (scene.layers & self.models.layers) - analysis.layers.masks.keys()
        awaits_masks = settings.occlusion.enabled and bool(self.expects_model or missing)
        cues = self._cues.at(scene, tracked.frame)
        return FrameState(
            analysis, scene, settings, alignment, assets, mirrored, awaits_masks, cues
        )
